/* array.h: growable arrays, as any struct with `items`, `count` and `capacity`. */
#ifndef PH_BASE_ARRAY_H
#define PH_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed array is empty; free(array.items) releases it. */
#define PH_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define PH_LENGTH(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Returns the items with a capacity of `wanted`, or unchanged with *capacity still short. */
void *ph_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Both are false when out of memory. They evaluate `array` several times. */
#define PH_RESERVE(array, wanted)                                                                  \
    ((wanted) <= (array)->capacity ||                                                              \
     ((array)->items = (__typeof__((array)->items))ph_array_grow(                                  \
          (void *)(array)->items, &(array)->capacity, wanted, sizeof *(array)->items),             \
      (wanted) <= (array)->capacity))

#define PH_PUSH(array, ...)                                                                        \
    (PH_RESERVE(array, (array)->count + 1) &&                                                      \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count += 1, true))

/* qsort_r() that also accepts the NULL of an empty array. */
void ph_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *, void *), const void *closure);

#define PH_SORT(array, compare, closure)                                                           \
    ph_sort((void *)(array)->items, (array)->count, sizeof *(array)->items, compare, closure)

#endif
