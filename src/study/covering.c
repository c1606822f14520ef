#include "study/covering.h"

#include <stdbool.h>

GPtrArray *covering_all(const guint *sizes, guint count)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autofree guint8 *row = g_new0(guint8, count);
    for (guint carry = 0; carry < count;) {
        g_ptr_array_add(rows, g_memdup2(row, count));
        for (carry = 0; carry < count && ++row[carry] == sizes[carry]; carry++)
            row[carry] = 0;
    }
    return rows;
}

typedef struct {
    const guint *sizes;
    guint count, widest;
    bool *covered; /* for each two values, whether a row holds both */
    GPtrArray *rows;
} Cover;

static bool *covered(const Cover *cover, guint first, guint first_value, guint second,
                     guint second_value)
{
    size_t one = first * cover->widest + first_value, other = second * cover->widest + second_value;
    return &cover->covered[one * cover->count * cover->widest + other];
}

static void add_row(Cover *cover, guint8 *row)
{
    for (guint first = 0; first < cover->count; first++)
        for (guint second = 0; second < cover->count; second++)
            *covered(cover, first, row[first], second, row[second]) = true;
    g_ptr_array_add(cover->rows, row);
}

/* Completes a row in which two factors are fixed, giving each other one the value that makes most
 * new pairs: Cohen, Dalal, Fredman and Patton 1997, "The AETG system". */
static void complete_row(const Cover *cover, guint first, guint second, guint8 *row)
{
    for (guint factor = 0; factor < cover->count; factor++) {
        guint most = 0;
        for (guint value = 0; factor != first && factor != second && value < cover->sizes[factor];
             value++) {
            guint gained = 0;
            for (guint other = 0; other < cover->count; other++)
                if (other < factor || other == first || other == second)
                    gained += !*covered(cover, factor, value, other, row[other]);
            if (gained > most) {
                most = gained;
                row[factor] = value;
            }
        }
    }
}

static void cover_two_factors(Cover *cover, guint first, guint second)
{
    for (guint one = 0; one < cover->sizes[first]; one++) {
        for (guint other = 0; other < cover->sizes[second]; other++) {
            if (*covered(cover, first, one, second, other))
                continue;
            guint8 *row = g_new0(guint8, cover->count);
            row[first] = one;
            row[second] = other;
            complete_row(cover, first, second, row);
            add_row(cover, row);
        }
    }
}

GPtrArray *covering_pairs(const guint *sizes, guint count)
{
    Cover cover = {sizes, count, .rows = g_ptr_array_new_with_free_func(g_free)};
    for (guint factor = 0; factor < count; factor++)
        cover.widest = MAX(cover.widest, sizes[factor]);
    size_t values = count * cover.widest;
    cover.covered = g_new0(bool, values *values);
    add_row(&cover, g_new0(guint8, count));
    for (guint factor = 0; factor < count; factor++) {
        for (guint value = 0; value + 1 < sizes[factor]; value++) {
            guint8 *row = g_new(guint8, count);
            for (guint i = 0; i < count; i++)
                row[i] = i == factor ? value : sizes[i] - 1;
            add_row(&cover, row);
        }
    }
    for (guint first = 0; first < count; first++)
        for (guint second = first + 1; second < count; second++)
            cover_two_factors(&cover, first, second);
    g_free(cover.covered);
    return cover.rows;
}
