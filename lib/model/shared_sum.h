/* shared_sum.h: one profile to which several threads add whole fragments at once. */
#ifndef PH_MODEL_SHARED_SUM_H
#define PH_MODEL_SHARED_SUM_H

#include "model/profile.h"

typedef struct ph_shared_sum ph_shared_sum;

/* For threads that are numbered from 0. Returns NULL when out of memory. */
ph_shared_sum *ph_shared_sum_new(size_t threads);

/* Adding takes two steps. The first changes nothing in the sum. It fails with PH_ENOMEM, or with
 * PH_EFORMAT if a name that the sum lacks is not printable; neither has a message. */
ph_status ph_shared_sum_look_up(ph_shared_sum *sum, size_t thread, const ph_profile *fragment);

/* The caller sees to it that all fragments are of one kind. False when out of memory, after which
 * the sum's profile may only be freed. */
bool ph_shared_sum_add(ph_shared_sum *sum, size_t thread, const ph_profile *fragment);

/* The memory of the samples that this thread was the first to add. Only for that thread to call. */
size_t ph_shared_sum_bytes(const ph_shared_sum *sum, size_t thread);

/* Once no thread adds any more: frees the sum, and returns its profile to the caller. */
ph_profile *ph_shared_sum_finish(ph_shared_sum *sum);

#endif
