/* record_index.h: what folded records hold, for answers that read only a few of them.
 *
 * For a dictionary: the chunks in which each name is an inlinee, and those in which it is a call
 * target, in any window. For a build: how large a count has been, and whether a function has had
 * two probe checksums. Nothing is taken out when samples go, so the index may promise too much but
 * never too little. All functions that take a database run inside a transaction. */
#ifndef PROFHUBD_STORE_RECORD_INDEX_H
#define PROFHUBD_STORE_RECORD_INDEX_H

#include "daemon/store/names.h"
#include "daemon/store/number_sets.h"

/* What a set is about. The owner of the first is a dictionary, and of the others a build. */
enum { INDEX_OF_MENTIONS, INDEX_OF_CHECKSUMS, INDEX_OF_FACTS };

typedef struct {
    unsigned count_bits; /* no count in a chunk, as it was folded, has more */
    bool may_have_variants;
} build_facts;

/* Records of one build on their way into the index. */
typedef struct index_batch index_batch;

/* NULL if the window has no build. A trial only finds out the facts. */
index_batch *index_batch_for(database *db, int64_t window, bool is_trial);

/* `names` translates the record's names to stored ids, or is NULL if they are those already. False
 * if the record is malformed. */
bool index_batch_add(index_batch *self, uint32_t context, ph_cursor variants,
                     const ph_id_list *names);

/* Frees the batch, which may be NULL. Returns the facts of the build, with the batch's records. */
build_facts index_batch_finish(index_batch *self);

/* Appends the numbers of the chunks that may have the name as a PH_INLINEE or as a PH_TARGET. False
 * if the index is damaged. */
bool index_find_chunks(database *db, const dictionary_info *in, uint32_t name, ph_entry_kind kind,
                       number_list *out);

/* For a build that is gone, and its dictionary unless that is 0. Returns whether there may be more.
 */
bool index_delete_some(database *db, int64_t build, int64_t dictionary);

#endif
