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

static bool is_covered(const GPtrArray *rows, guint first, guint8 first_value, guint second,
                       guint8 second_value)
{
    for (guint i = 0; i < rows->len; i++) {
        const guint8 *row = rows->pdata[i];
        if (row[first] == first_value && row[second] == second_value)
            return true;
    }
    return false;
}

/* Completes a row in which two factors are fixed, giving each other one the value that makes most
 * new pairs: Cohen, Dalal, Fredman and Patton 1997, "The AETG system". */
static void complete_row(const GPtrArray *rows, const guint *sizes, guint count, guint first,
                         guint second, guint8 *row)
{
    for (guint factor = 0; factor < count; factor++) {
        guint most = 0;
        for (guint value = 0; factor != first && factor != second && value < sizes[factor];
             value++) {
            guint gained = 0;
            for (guint other = 0; other < count; other++)
                if (other < factor || other == first || other == second)
                    gained += !is_covered(rows, factor, value, other, row[other]);
            if (gained > most) {
                most = gained;
                row[factor] = value;
            }
        }
    }
}

static void cover_two_factors(GPtrArray *rows, const guint *sizes, guint count, guint first,
                              guint second)
{
    for (guint one = 0; one < sizes[first]; one++) {
        for (guint other = 0; other < sizes[second]; other++) {
            if (is_covered(rows, first, one, second, other))
                continue;
            guint8 *row = g_new0(guint8, count);
            row[first] = one;
            row[second] = other;
            complete_row(rows, sizes, count, first, second, row);
            g_ptr_array_add(rows, row);
        }
    }
}

GPtrArray *covering_pairs(const guint *sizes, guint count)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(rows, g_new0(guint8, count));
    for (guint factor = 0; factor < count; factor++) {
        for (guint value = 0; value + 1 < sizes[factor]; value++) {
            guint8 *row = g_new(guint8, count);
            for (guint i = 0; i < count; i++)
                row[i] = i == factor ? value : sizes[i] - 1;
            g_ptr_array_add(rows, row);
        }
    }
    for (guint first = 0; first < count; first++)
        for (guint second = first + 1; second < count; second++)
            cover_two_factors(rows, sizes, count, first, second);
    return rows;
}
