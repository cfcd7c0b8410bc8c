/* Merges sample profiles with libprofhub, and prints the best candidates for inlining.
 *
 *   cc candidates.c $(pkg-config --cflags --libs profhub) -o candidates */
#include <profhub/analysis.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOP = 10 };

/* Returns bytes to free(), or NULL with errno set. */
static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *data = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    if (data && (*size = fread(data, 1, (size_t)length, file)) != (size_t)length) {
        free(data);
        data = NULL;
    }
    fclose(file);
    return data;
}

static bool add_file(ph_profile *profile, const char *path)
{
    size_t size;
    char *data = read_file(path, &size);
    if (!data) {
        perror(path);
        return false;
    }
    ph_error err;
    bool added = ph_profile_add(profile, data, size, NULL, &err) == PH_OK;
    if (!added)
        fprintf(stderr, "%s: %s\n", path, err.message);
    free(data);
    return added;
}

static bool print_candidates(const ph_profile *profile)
{
    ph_call_list calls;
    ph_error err;
    if (ph_candidates_rank(profile, NULL, TOP, &calls, &err) != PH_OK) {
        fprintf(stderr, "%s\n", err.message);
        return false;
    }
    for (const ph_call *call = calls.items; call < calls.items + calls.count; call++)
        printf("%" PRIu64 " %s into %s\n", call->count, call->callee, call->caller);
    ph_call_list_free(&calls);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: candidates PROFILE...\n", stderr);
        return 2;
    }
    ph_profile *profile = ph_profile_new();
    bool good = profile != NULL;
    for (int i = 1; good && i < argc; i++)
        good = add_file(profile, argv[i]);
    good = good && print_candidates(profile);
    ph_profile_free(profile);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
