/* The files that profiled processes ran as code. */
#pragma once

#include "binary/binary.h"
#include <elfutils/libdw.h>

/* One ELF file, or the vDSO. Copies of a file with the same name are one Image. */
typedef struct Image Image;

/* An instruction. Outside any Image, `address` is the one that the process saw. */
typedef struct {
    Image *image;
    guint64 address; /* as linked */
} Place;

typedef struct Images Images;

Images *images_new(void);
void images_free(Images *images);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Images, images_free)

/* The Image for a mapping that the kernel calls `path`; NULL unless it is a readable ELF file. */
Image *images_open(Images *images, const char *path);

/* The last part of its path. */
const char *image_name(const Image *image);
bool image_same_bytes(const Image *first, const Image *second);

/* Its functions, read on first use; NULL if they cannot be. */
Binary *image_binary(Image *image);

bool image_address_of_offset(const Image *image, guint64 offset, guint64 *address);

/* How to find the caller's registers at `address`, or NULL. Owned by the Image. */
Dwarf_Frame *image_frame_rules(Image *image, guint64 address);
