/* Real code with many warm functions: Sean Barrett's stb libraries resize a picture, write it as
 * PNG and JPEG, and read both back. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { SIDE = 420, SMALL_SIDE = 300, CHANNELS = 3 };

static unsigned char picture[SIDE * SIDE * CHANNELS], small[SMALL_SIDE * SMALL_SIDE * CHANNELS];
static unsigned char encoded[4 * sizeof picture];
static int encoded_size;

static void append(void *unused, void *data, int size)
{
    (void)unused;
    memcpy(encoded + encoded_size, data, size);
    encoded_size += size;
}

static int decode(void)
{
    int width, height, channels;
    unsigned char *pixels =
        stbi_load_from_memory(encoded, encoded_size, &width, &height, &channels, CHANNELS);
    int decoded = pixels != NULL;
    encoded_size = 0;
    free(pixels);
    return decoded;
}

int main(void)
{
    for (unsigned i = 0; i < sizeof picture; i++)
        picture[i] = i / CHANNELS % SIDE * (i / (SIDE * CHANNELS)) / 97 + (i * 2654435761u >> 29);
    stbir_resize_uint8(picture, SIDE, SIDE, 0, small, SMALL_SIDE, SMALL_SIDE, 0, CHANNELS);
    stbi_write_png_to_func(append, NULL, SMALL_SIDE, SMALL_SIDE, CHANNELS, small, 0);
    int decoded = decode();
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 92);
    return !(decoded && decode());
}
