/* Small bodies that stand for far more are refused, with the default limits and little memory. */
#include "support/bodies.h"
#include "support/daemon.h"

#include "formats/llvm/binary.h"
#include "formats/llvm/binary_write.h"

#include <criterion/criterion.h>
#include <sys/resource.h>
#include <zlib.h>

enum { MIB = 1 << 20 };

/* The cap is on top of what it has at the start, which under a sanitizer is terabytes. */
static test_daemon *start_capped(void)
{
    test_daemon *daemon = daemon_start("workers: 1\n");
    pid_t pid = process_id(daemon->process);
    const char *status = run_ok(ARGS("grep", "VmData:", format("/proc/%d/status", pid))).out;
    rlim_t cap = strtoull(status + strlen("VmData:"), NULL, 10) * 1024 + 512 * MIB;
    cr_assert_eq(prlimit(pid, RLIMIT_DATA, &(struct rlimit){cap, cap}, NULL), 0);
    return daemon;
}

static void expect_empty_and_stop(test_daemon *daemon)
{
    expect_count(field_length(daemon_get(daemon, "/v1/profiles").json, "/profiles"), 0);
    daemon_push(daemon, "app", "f:1:1\n 1: 1\n");
    daemon_stop(daemon);
}

static blob repeated(blob piece, size_t times)
{
    ph_buffer out = {0};
    while (times--)
        ph_put_bytes(&out, piece.data, piece.size);
    return keep_buffer(&out);
}

static blob gzip_bomb(blob pattern, size_t mebibytes)
{
    return repeated(body_gzip(repeated(pattern, MIB / pattern.size)), mebibytes);
}

/* Only its start, which ought to be enough. */
static blob compressed_section_declaring(uint64_t declared)
{
    blob zeros = repeated((blob){"", 1}, MIB);
    uLongf size = compressBound(MIB);
    Bytef *packed = keep_new(size);
    cr_assert_eq(compress(packed, &size, (const Bytef *)zeros.data, MIB), Z_OK);
    ph_buffer section = {0}, file = {0};
    ph_put_varint(&section, declared);
    ph_put_varint(&section, size);
    ph_put_bytes(&section, packed, size);

    ph_put_binary_header(&file, PH_ENCODING_EXT);
    const uint64_t table[] = {1, PH_SECTION_SYMBOLS, PH_SECTION_COMPRESSED,
                              file.size + 5 * sizeof(uint64_t), section.size};
    for (size_t i = 0; i < PH_LENGTH(table); i++)
        ph_put_u64(&file, table[i]);
    ph_put_bytes(&file, keep_buffer(&section).data, table[4]);
    return keep_buffer(&file);
}

Test(bombs, gzip_is_refused_on_either_side_of_the_size_limit)
{
    test_daemon *daemon = start_capped();
    const blob bombs[] = {gzip_bomb((blob){"", 1}, 1100), gzip_bomb(blob_of("\n"), 1000),
                          gzip_bomb(blob_of("f:1:0\n"), 1000)};
    for (size_t i = 0; i < PH_LENGTH(bombs); i++)
        expect_error(daemon_try_push(daemon, "app", bombs[i], NULL), 413, "too_large",
                     "once decompressed");
    expect_empty_and_stop(daemon);
}

Test(bombs, text_that_swells_in_memory_is_refused)
{
    test_daemon *daemon = start_capped();
    expect_error(daemon_try_push(daemon, "app", gzip_bomb(blob_of("f:1:0\n"), 30), NULL), 413,
                 "too_large", "in memory");
    expect_empty_and_stop(daemon);
}

Test(bombs, a_compressed_section_is_refused_whatever_size_it_declares)
{
    test_daemon *daemon = start_capped();
    const uint64_t sizes[] = {1000 * MIB, 1100 * MIB, UINT64_MAX};
    for (size_t i = 0; i < PH_LENGTH(sizes); i++)
        expect_error(daemon_try_push(daemon, "app", compressed_section_declaring(sizes[i]), NULL),
                     413, "too_large", "once decompressed");
    expect_error(daemon_try_push(daemon, "app", compressed_section_declaring(10), NULL), 400,
                 "bad_fragment", "the size that it declares");
    expect_empty_and_stop(daemon);
}

/* A raw binary file up to its name table. */
static ph_buffer raw_start(void)
{
    static const char empty_summary[6];
    ph_buffer file = {0};
    ph_put_binary_header(&file, PH_ENCODING_RAW);
    ph_put_bytes(&file, empty_summary, sizeof empty_summary);
    return file;
}

/* The name f, then its head count, name index and total. */
#define START_OF_F "\1f\0\0\0\1"

Test(bombs, a_huge_declared_count_is_refused)
{
    /* Before the counts of names, lines, call targets and inlinees. */
    const blob starts[] = {
        {"", 0}, {START_OF_F, 6}, {START_OF_F "\1\1\0\1", 10}, {START_OF_F "\0", 7}};
    test_daemon *daemon = start_capped();
    for (size_t i = 0; i < PH_LENGTH(starts); i++) {
        ph_buffer file = raw_start();
        ph_put_bytes(&file, starts[i].data, starts[i].size);
        ph_put_varint(&file, 4000000000);
        expect_error(daemon_try_push(daemon, "app", keep_buffer(&file), NULL), 400, "bad_fragment",
                     "4000000000");
    }
    expect_empty_and_stop(daemon);
}

Test(bombs, a_million_levels_are_refused)
{
    enum { LEVELS = 1000000 };
    blob inlinees = repeated((blob){"\0\1\1\0\0\1", 6}, LEVELS); /* no lines, and f at 1 */
    ph_buffer nested = raw_start();
    ph_put_bytes(&nested, START_OF_F, 6);
    ph_put_bytes(&nested, inlinees.data, inlinees.size);
    blob context = blob_of(format("[%sf]:1:1\n", repeated(blob_of("f:1 @ "), LEVELS).data));

    test_daemon *daemon = start_capped();
    expect_error(daemon_try_push(daemon, "app", keep_buffer(&nested), NULL), 413, "too_large",
                 "nesting is over the limit");
    expect_error(daemon_try_push(daemon, "app", context, NULL), 413, "too_large",
                 "frames is over the limit");
    expect_empty_and_stop(daemon);
}
