/* diff.h: pairs the lines of two versions of some code, in time linear in their number.
 *
 * A line that occurs once in each version is an anchor, and the equal lines around it follow. The
 * same is then done within each gap between paired lines. Unlike an edit script, the result has
 * blocks that changed their order, and leaves out lines whose partner is unsure. */
#ifndef PH_SOURCE_DIFF_H
#define PH_SOURCE_DIFF_H

#include <stdbool.h>
#include <stdint.h>

/* How much it says about the place of a line that its text is the same. */
typedef enum {
    PH_LINE_COMMON = 1, /* such as "}" or "break;" */
    PH_LINE_ORDINARY = 2,
    PH_LINE_LABEL = 4, /* a case of a switch, which may be anywhere in the switch */
} ph_line_weight;

typedef struct {
    const uint32_t *old_hashes, *new_hashes;
    const uint8_t *new_weights; /* of ph_line_weight */
    uint32_t old_count, new_count;
} ph_diff_input;

/* Sets partners[i] to the index of old line i among the new lines, or PH_NONE. No new line has two
 * partners. False when out of memory. */
bool ph_diff_lines(const ph_diff_input *input, uint32_t *partners);

#endif
