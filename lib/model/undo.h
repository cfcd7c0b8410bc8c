/* undo.h: taking back a merge that ran out of memory.
 *
 * How much memory a merge needs shows only as it goes, so none can be reserved beforehand. Most of
 * a merge is additions, which need no log: they are taken back by walking the merged profile again
 * and subtracting. Only what subtracting cannot take back is logged. Rolling back allocates
 * nothing. */
#ifndef PH_MODEL_UNDO_H
#define PH_MODEL_UNDO_H

#include "model/profile.h"

typedef enum {
    PH_CHANGE_NEW_NODE,
    PH_CHANGE_NEW_ENTRY,
    PH_CHANGE_ATTRIBUTES,
    PH_CHANGE_SATURATED
} ph_change_kind;

typedef struct {
    ph_change_kind kind;
    ph_node *node; /* NULL for a saturated addition */
    union {
        ph_entry new_entry;
        uint32_t old_attributes;
        struct {
            size_t addition; /* counted from 0 */
            uint64_t added;
        } saturated;
    };
} ph_undo_entry;

typedef struct {
    ph_profile *profile;
    ph_profile before; /* for its counts and flags; its pointers go stale */
    PH_ARRAY(ph_undo_entry) changes;
    ph_name_list old_spellings;
} ph_undo_log;

/* The log must stay where it is, and be ended even if this returns false for lack of memory. */
bool ph_undo_begin(ph_undo_log *log, ph_profile *profile);
void ph_undo_end(ph_undo_log *log);

/* Always logs the change, which has just been made. False if there is no memory for another one,
 * so that the merge has to stop. A profile that had no records needs nothing logged. */
bool ph_undo_note(ph_undo_log *log, ph_undo_entry change);

/* Takes back the changes and the first `additions` of `from`, whose ids the arrays translate.
 * Additions go by record, and in a node: the total, the head, then each entry. The profile's nodes
 * must be settled, except for new ones. */
void ph_undo_samples(ph_undo_log *log, const ph_profile *from, const uint32_t *name_ids,
                     const uint32_t *context_ids, size_t additions);

/* After that, takes back names, spellings, contexts, symbols and flags. */
void ph_undo_tables(ph_undo_log *log);

#endif
