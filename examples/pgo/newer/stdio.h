/* The part of <stdio.h> that words.c uses, as glibc 2.34 and later declare it. */
typedef struct _IO_FILE FILE;

FILE *fopen(const char *path, const char *mode) __attribute__((malloc));
int fgetc(FILE *stream);
int fclose(FILE *stream);
int printf(const char *format, ...);
void rewind(FILE *stream);
