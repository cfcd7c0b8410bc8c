/* Compressed files and archives, made by the real programs. */
#include "crafted.h"
#include "samples.h"

#include "formats/container/archive.h"
#include "support/files.h"
#include "support/run.h"

#include <sys/resource.h>

static const char *const compressors[] = {"gzip", "xz", "bzip2", "zstd", "lz4"};
static const char sum_of_a_and_b[] = "f:12:3\n 1: 12\ng:1:1\n 1: 1\n";

/* What the shell command prints, in a folder with the profiles a and b. */
static blob output_of(const char *command)
{
    for (size_t i = 0; i < COUNT_OF(compressors); i++)
        require_tool(compressors[i]);
    require_tool("zip");
    temp_text("a", "f:5:1\n 1: 5\n");
    temp_text("b", "f:7:2\n 1: 7\ng:1:1\n 1: 1\n");
    run_result result = run_ok(ARGS("sh", "-ec", format("cd '%s'; %s", temp_dir(), command)));
    return (blob){result.out, result.out_size};
}

static void expect_every_cut_refused(blob file, size_t end, const char *what)
{
    for (size_t size = 1; size < end; size++) {
        ph_profile *profile = ph_profile_new();
        cr_expect_eq(try_add(profile, (blob){file.data, size}, NULL, NULL), PH_EFORMAT,
                     "%s was accepted at %zu of %zu bytes", what, size, file.size);
        ph_profile_free(profile);
    }
}

Test(compressed, each_method_reads_as_the_plain_file_in_one_stream_or_several)
{
    temp_file("binary", converted(line_sample, PH_FORMAT_EXTBINARY, 0));
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        const char *method = compressors[i];
        expect_reads_as(output_of(format("%s <binary", method)), line_sample);
        expect_reads_as(output_of(format("%s <a; %s <b", method, method)), sum_of_a_and_b);
        expect_refused(output_of(format("%s </dev/null", method)), NULL, PH_EFORMAT, "empty");
    }
    expect_reads_as(output_of("cat a b | pzstd -q"), sum_of_a_and_b);
    expect_reads_as(output_of("cat a b | lz4 -l"), sum_of_a_and_b);
    expect_reads_as(blob_of("BZh9:1:1\n"), "BZh9:1:1\n");
}

Test(compressed, a_cut_a_changed_byte_other_bytes_or_a_second_layer_is_refused)
{
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        const char *method = compressors[i];
        blob file = output_of(format("%s <b", method));
        expect_every_cut_refused(file, file.size, method);
        writable(file)[file.size - 12] ^= 1;
        expect_refused(file, NULL, PH_EFORMAT, method);
        expect_refused(output_of(format("%s <a; cat b", method)), NULL, PH_EFORMAT, method);
        expect_refused(output_of(format("%s <a | %s", method, method)), NULL, PH_EFORMAT, "twice");
    }
}

Test(compressed, each_method_is_held_to_the_limits)
{
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        blob file = output_of(format("%s <b", compressors[i]));
        expect_refused(file, &(ph_limits){.max_decompressed = 23}, PH_ELIMIT, "limit of 23 bytes");
    }
    expect_refused(output_of("head -c 40M /dev/zero | zstd"), NULL, PH_ELIMIT, "of its size");
    expect_refused(output_of("head -c 40M /dev/zero | zip -q"), NULL, PH_ELIMIT, "limit");
    expect_refused(output_of("truncate -s 1T hole; tar cS hole"), NULL, PH_ELIMIT, "limit");
}

static long peak_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

Test(compressed, a_huge_window_costs_only_what_is_written_to_it)
{
    blob file = output_of("cat a b | xz --lzma2=dict=256MiB,mf=hc3");
    long before = peak_kibibytes();
    expect_reads_as(file, sum_of_a_and_b);
    /* ASan's own records of the window take an eighth of its size. */
    cr_expect_lt(peak_kibibytes() - before, 128 << 10);
}

Test(archive, is_the_merge_of_its_members)
{
    static const char *const commands[] = {"tar c a b",
                                           "tar c --format=pax a b",
                                           "tar cz a b",
                                           "tar cJ a b",
                                           "tar cj a b",
                                           "tar c --zstd a b",
                                           "zip -q - a b",
                                           "tar c a b | lz4",
                                           "tar c a; tar c b",
                                           "xz -k a; tar cz a.xz b",
                                           "zip -q0 z a b; cat z.zip"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        blob file = output_of(commands[i]);
        cr_expect(ph_is_archive(file.data, file.size), "%s", commands[i]);
        expect_reads_as(file, sum_of_a_and_b);
    }
    blob plain = output_of("seq 1000 | gzip");
    cr_expect_not(ph_is_archive(plain.data, plain.size));
}

Test(archive, gives_only_regular_files_that_are_not_hidden)
{
    output_of("mkdir -p d/.git; cp a d/é; cp b d/.b; cp b d/.git/b; ln -s é d/link");
    static const char *const commands[] = {"tar c ./d", "tar c --format=pax d", "zip -qry - d"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        blob file = output_of(format("LC_ALL=C.UTF-8 %s", commands[i]));
        ph_archive *archive;
        ph_archive_member member;
        cr_assert_eq(ph_archive_open(file.data, file.size, NULL, &archive, NULL), PH_OK);
        cr_assert_eq(ph_archive_next(archive, &member, NULL), PH_OK);
        expect_contains(member.path, "d/é");
        expect_same(blob_copy(member.data, member.size), file_read(temp_path("a")));
        cr_assert_eq(ph_archive_next(archive, &member, NULL), PH_OK);
        cr_expect_null(member.path);
        ph_archive_close(archive);
    }
}

Test(archive, a_hashed_member_joins_one_that_spells_the_name)
{
    temp_file("hashed", converted("f:5:1\n 1: 5\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5));
    expect_reads_as(output_of("tar c hashed b"), sum_of_a_and_b);
}

Test(archive, one_bad_member_refuses_it_by_name)
{
    temp_text("bad", "f:1:1\n oops\n");
    temp_text("contexts", "[f:1 @ g]:1:1\n");
    ph_error err =
        expect_refused(output_of("tar c a bad"), NULL, PH_EFORMAT, "'bad' in the archive");
    cr_expect_eq(err.line, 2);
    expect_refused(output_of("tar c a contexts"), NULL, PH_EKIND, "'contexts' in the archive");
    expect_refused(output_of("tar cf t a; tar c b t"), NULL, PH_EFORMAT, "an archive too");
    expect_refused(output_of("ln a same; tar c a same"), NULL, PH_EFORMAT, "--hard-dereference");
    expect_refused(output_of("zip -qP word - a"), NULL, PH_EFORMAT, "'a' cannot be read");
    expect_refused(output_of("mkdir d; tar c d"), NULL, PH_EFORMAT, "holds no files");
}

Test(archive, a_cut_or_damaged_one_is_refused)
{
    enum { BLOCK = 512 };
    expect_every_cut_refused(output_of("tar c a b"), (size_t)5 * BLOCK, "tar");
    blob zip = output_of("zip -q0 z a b; cat z.zip");
    expect_every_cut_refused(zip, zip.size, "zip");
    *(char *)memmem(zip.data, zip.size, "7\ng", 3) = '8';
    expect_refused(zip, NULL, PH_EFORMAT, "'b' cannot be read");
    expect_refused(output_of("zip -q a a; zip -q b b; cat a.zip b.zip"), NULL, PH_EFORMAT,
                   "were joined");
}

Test(archive, its_members_share_the_limits)
{
    blob file = output_of("(cat a; yes '#' | head -c 3000) | gzip >x; cp x y; zip -q - x y");
    expect_refused(file, &(ph_limits){.max_decompressed = 6000}, PH_ELIMIT, "'y' in the archive");
    file =
        output_of("mkdir v; for i in $(seq 65); do printf 'f:1:1\\n !CFGChecksum: %d\\n' $i >v/$i;"
                  "done; tar c v");
    expect_refused(file, NULL, PH_ELIMIT, "over 64 checksums");
    file = output_of("mkdir m; yes f:1:1 | head -4097 | split -l1 -a3 - m/; tar c m");
    expect_refused(file, NULL, PH_ELIMIT, "over 4096 files");
}

Test(joined_files, are_refused_in_every_binary_format)
{
    static const ph_format formats[] = {PH_FORMAT_EXTBINARY, PH_FORMAT_BINARY, PH_FORMAT_GCOV,
                                        PH_FORMAT_PPROF, PH_FORMAT_TEXT};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (size_t j = 0; j < COUNT_OF(formats); j++) {
            if (formats[i] == PH_FORMAT_TEXT && i == j)
                continue;
            temp_file("first", converted("f:5:1\n 1: 5\n", formats[i], 0));
            temp_file("second", converted("g:7:2\n 1: 7\n", formats[j], 0));
            expect_refused(output_of("cat first second"), NULL, PH_EFORMAT, i == j ? "joined" : "");
        }
    }
}
