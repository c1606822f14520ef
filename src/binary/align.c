/* Myers 1986, "An O(ND) difference algorithm and its variations". After MOST_EDITS the furthest
 * path is kept and the search starts again from its end, which bounds time and memory. */
#include "binary/align.h"

#include <stdbool.h>

enum { MOST_EDITS = 1000, OFF_THE_EDGE = -1 };

typedef struct {
    const uint64_t *a, *b;
    int a_count, b_count;
    int *reach; /* for each number of edits and each diagonal x - y, the furthest x */
} Search;

static int *reach_at(const Search *search, int edits, int diagonal)
{
    return &search->reach[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* Where the best path with one more edit enters `diagonal`, and from which diagonal. */
static int enter(const Search *search, int edits, int diagonal, int *from)
{
    if (edits == 0)
        return *from = 0;
    int down = diagonal < edits ? *reach_at(search, edits - 1, diagonal + 1) : OFF_THE_EDGE;
    int right = diagonal > -edits ? *reach_at(search, edits - 1, diagonal - 1) : OFF_THE_EDGE;
    if (down - diagonal > search->b_count)
        down = OFF_THE_EDGE;
    right = right == OFF_THE_EDGE || right == search->a_count ? OFF_THE_EDGE : right + 1;
    *from = down >= right ? diagonal + 1 : diagonal - 1;
    return MAX(down, right);
}

/* Returns the edits made, and the diagonal on which the best path ends. */
static int advance(const Search *search, int *best)
{
    for (int edits = 0, from;; edits++) {
        int furthest = -1;
        for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int x = enter(search, edits, diagonal, &from);
            while (x != OFF_THE_EDGE && x < search->a_count && x - diagonal < search->b_count &&
                   search->a[x] == search->b[x - diagonal])
                x++;
            *reach_at(search, edits, diagonal) = x;
            if (x != OFF_THE_EDGE && 2 * x - diagonal > furthest) {
                furthest = 2 * x - diagonal;
                *best = diagonal;
            }
        }
        if (edits == MOST_EDITS || furthest == search->a_count + search->b_count)
            return edits;
    }
}

void align_sequences(const uint64_t *a, guint a_count, const uint64_t *b, guint b_count,
                     guint *matches)
{
    size_t most = MIN(a_count + b_count, MOST_EDITS) + 1;
    g_autofree int *reach = g_new(int, most *(most + 1) / 2);
    for (guint i = 0; i < a_count; i++)
        matches[i] = UNMATCHED;
    for (guint i = 0, j = 0; i < a_count && j < b_count;) {
        Search search = {a + i, b + j, (int)(a_count - i), (int)(b_count - j), reach};
        int last = 0, edits = advance(&search, &last), end = *reach_at(&search, edits, last);
        for (int diagonal = last, from; edits >= 0; edits--, diagonal = from)
            for (int x = enter(&search, edits, diagonal, &from);
                 x < *reach_at(&search, edits, diagonal); x++)
                matches[i + x] = j + x - diagonal;
        i += end;
        j += end - last;
    }
}
