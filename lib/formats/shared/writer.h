/* writer.h: what the writers of all formats share: the order in which LLVM writes names, contexts,
 * records and entries, and passing bytes to the sink. */
#ifndef PH_FORMATS_SHARED_WRITER_H
#define PH_FORMATS_SHARED_WRITER_H

#include "base/error.h"
#include "model/merge.h"

#include <profhub/io.h>

/* The ways in which a name is used. */
enum { PH_AS_FRAME = 1, PH_AS_COUNTED = 2, PH_AS_INLINEE = 4, PH_AS_ROOT = 8 };

typedef struct {
    const ph_profile *profile;
    unsigned options;
    ph_error *err;
    ph_sink sink;
    void *closure;
    unsigned losses; /* PH_LOST_* and the format's own bits */

    uint8_t *roles;                    /* by name id; 0 if unused */
    uint32_t *name_ranks;              /* by name id: its place in `names` */
    ph_id_list names;                  /* the used ones, sorted */
    uint32_t *context_ranks;           /* by context id: its place in `contexts` */
    ph_id_list contexts;               /* those with a record, sorted frame by frame */
    PH_ARRAY(const ph_node *) records; /* by total descending, then context */
    bool has_hashed_names;
    bool has_vtables; /* to be written */
    bool dropped_vtables;
    bool has_attributes;
    bool has_distant_inlinee; /* at an offset that text does not allow */

    PH_ARRAY(const ph_entry *) sorted_entries; /* a stack, for ph_writer_sort_entries() */
    bool failed;                               /* out of memory */
} ph_writer;

/* Finds what the profile uses, and puts that in order. Release the writer whatever this returns. */
ph_status ph_writer_prepare(ph_writer *writer);
void ph_writer_release(ph_writer *writer);

/* Pushes the entries of one kind in [first, end) on `sorted_entries`, in the order in which LLVM
 * writes them: by location; then targets by count descending; then by name. Returns the stack's
 * height before, to which the caller pops. */
size_t ph_writer_sort_entries(ph_writer *writer, const ph_entry *first, const ph_entry *end,
                              ph_entry_kind kind);

/* records.items[i], for a loop over them all; see ph_profile_record_in_turn(). */
const ph_node *ph_writer_record(const ph_writer *writer, size_t i);

/* Passes the buffer's content to the sink, and empties it. */
ph_status ph_writer_flush(ph_writer *writer, ph_buffer *buffer);

/* Whether a record belongs in the second, flat half of a split layout. */
bool ph_record_is_flat(const ph_node *record);

#endif
