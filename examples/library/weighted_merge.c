/* Merges sample profiles with weights, prints each instance with its head estimate, ranks the calls
 * for inlining, and writes the file that `profhub export` would write.
 *
 *   cc weighted_merge.c $(pkg-config --cflags --libs profhub) -o weighted_merge
 *   ./weighted_merge merged.afdo 1 today.prof 1/2 yesterday.prof */
#include <profhub/query.h>
#include <profhub/transform.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool check(ph_status status, const char *subject, const ph_error *err)
{
    if (status != PH_OK)
        fprintf(stderr, "%s: %s\n", subject, err->message);
    return status == PH_OK;
}

/* "3" or "1/2". */
static bool parse_weight(const char *text, ph_weight *out)
{
    char *end;
    errno = 0;
    *out = (ph_weight){strtoull(text, &end, 10), 1};
    if (*end == '/' && isdigit((unsigned char)end[1]))
        out->denominator = strtoull(end + 1, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && out->denominator)
        return true;
    fprintf(stderr, "'%s' is not a weight such as 3 or 1/2\n", text);
    return false;
}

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

/* Returns a new profile, or NULL. */
static ph_profile *read_profile(const char *path)
{
    size_t size;
    char *data = read_file(path, &size);
    ph_profile *profile = data ? ph_profile_new() : NULL;
    ph_error err;
    if (!profile) {
        perror(path);
    } else if (!check(ph_profile_add(profile, data, size, NULL, &err), path, &err)) {
        ph_profile_free(profile);
        profile = NULL;
    }
    free(data);
    return profile;
}

/* All files go into one call, so that each count is rounded only once. */
static bool merge(ph_profile *sum, char **weights_and_paths, size_t count)
{
    ph_weighted_profile *parts = calloc(count, sizeof *parts);
    if (!parts)
        return false;
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        parts[i].profile = read_profile(weights_and_paths[2 * i + 1]);
        good = parts[i].profile && parse_weight(weights_and_paths[2 * i], &parts[i].weight);
    }
    ph_error err;
    good = good && check(ph_profile_merge_weighted(sum, parts, count, &err), "merging", &err);
    for (size_t i = 0; i < count; i++)
        ph_profile_free((ph_profile *)parts[i].profile);
    free(parts);
    return good;
}

/* The instance as a subject, such as "[main:3 @ parse]". Returns a string to free(), or NULL. */
static char *subject_of(const ph_instance *instance)
{
    size_t size = sizeof "[]";
    for (size_t i = 0; i < instance->frame_count; i++) {
        const char *name = instance->frames[i].function.name;
        size += (name ? strlen(name) : 0) + sizeof ":4294967295.4294967295 @ 18446744073709551615";
    }
    char *text = malloc(size);
    if (!text)
        return NULL;
    char *end = text + sprintf(text, "[");
    for (size_t i = 0; i < instance->frame_count; i++) {
        const ph_frame *frame = &instance->frames[i];
        if (i > 0)
            end += sprintf(end, ":%s @ ", ph_location_format(frame->site).text);
        end += frame->function.name ? sprintf(end, "%s", frame->function.name)
                                    : sprintf(end, "%" PRIu64, frame->function.guid);
    }
    sprintf(end, "]");
    return text;
}

typedef struct {
    const ph_profile *profile;
    bool good;
} printer;

static bool print_instance(void *closure, const ph_instance *instance)
{
    printer *self = closure;
    char *subject = subject_of(instance);
    ph_head head = {0};
    ph_error err;
    self->good = subject && check(ph_head_find(self->profile, subject, &head, &err), subject, &err);
    if (self->good)
        printf("head %" PRIu64 " total %" PRIu64 " in %s\n", head.head_estimate,
               instance->total_samples, subject);
    ph_head_free(&head);
    free(subject);
    return self->good;
}

static bool print_instances(const ph_profile *profile)
{
    printer self = {profile, true};
    ph_error err;
    return check(ph_profile_walk(profile, print_instance, &self, &err), "walking", &err) &&
           self.good;
}

static bool print_candidates(const ph_profile *profile)
{
    ph_call_list calls;
    ph_error err;
    bool good = check(ph_candidates_rank(profile, NULL, 0, &calls, &err), "ranking", &err);
    for (size_t i = 0; good && i < calls.count; i++) {
        const ph_call *call = &calls.items[i];
        printf("inline at %s: %" PRIu64 " %s into %s\n",
               ph_location_format(ph_call_location(call)).text, call->count, call->callee,
               call->caller);
    }
    ph_call_list_free(&calls);
    return good;
}

static bool write_to_file(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

static void print_warning(void *file, const char *warning)
{
    fprintf(file, "warning: %s\n", warning);
}

static bool export_to(const ph_profile *profile, const char *path)
{
    ph_export *prepared;
    ph_error err;
    if (!check(ph_export_prepare(profile, NULL, &prepared, &err), "exporting", &err))
        return false;
    FILE *file = fopen(path, "wb");
    bool good = file && check(ph_export_write(prepared, write_to_file, file, &err), path, &err);
    if (!file || fclose(file) != 0) {
        perror(path);
        good = false;
    }
    if (good)
        ph_export_warnings(prepared, print_warning, stderr);
    ph_export_free(prepared);
    return good;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc % 2 != 0) {
        fputs("usage: weighted_merge OUTPUT WEIGHT PROFILE [WEIGHT PROFILE]...\n", stderr);
        return 2;
    }
    ph_profile *profile = ph_profile_new();
    bool good = profile && merge(profile, argv + 2, (size_t)argc / 2 - 1) &&
                print_instances(profile) && print_candidates(profile) &&
                export_to(profile, argv[1]);
    ph_profile_free(profile);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
