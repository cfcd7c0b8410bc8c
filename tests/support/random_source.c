#include "support/random_source.h"

#include "base/array.h"
#include "support/files.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { HELPERS = 4, FUNCTIONS = 5, MAX_PIECES = 16 };

/* Pieces of text that may come in any order. */
typedef struct {
    const char *items[MAX_PIECES];
    size_t count;
} pieces;

static unsigned below(unsigned *seed, size_t limit)
{
    return (unsigned)rand_r(seed) % (unsigned)limit;
}

/* `callees` is how many of the header's helpers the statement may call. */
static const char *make_statement(unsigned *seed, unsigned callees, bool is_cpp)
{
    unsigned number = 2 + below(seed, 40), kind = below(seed, is_cpp ? 8 : 5);
    const char *action =
        callees ? format("x += helper%u(x);\n", below(seed, callees)) : "sink = x;\n";
    switch (kind) {
    case 0:
        return format("if (x %% %u == 1) {\n%s} else {\nsink = x;\n}\n", number, action);
    case 1:
        return format("for (int i = 0; i < sink; i++) {\nif (sink > %u)\nbreak;\n%s}\n", number,
                      action);
    case 2:
        return format("switch (sink) {\ncase 1:\n%sbreak;\ncase %u:\nsink = x;\nbreak;\n}\n",
                      action, number);
    case 3:
        return format("if (sink > %u &&\nsink < x)\n%s", number, action);
    case 4:
        return format("while (sink == %u) { if (x & 1) sink = 1; else %s}\n", number, action);
    case 5:
        return format("x += apply(x, [&](int y) {\nif (y > %u)\n%sreturn y + x;\n});\n", number,
                      action);
    case 6:
        return "x += Gauge(x).read();\n";
    default:
        return "x += (int)scale(x) + (int)scale((long)sink);\n";
    }
}

static const char *make_function(unsigned *seed, const char *signature, unsigned callees,
                                 bool is_cpp, const char *result)
{
    const char *text = format("%s\n{\n", signature);
    for (unsigned left = 2 + below(seed, 3); left; left--)
        text = format("%s%s", text, make_statement(seed, callees, is_cpp));
    return format("%sreturn %s;\n}\n", text, result);
}

static void put_decorated(ph_buffer *out, const char *text, random_source *source)
{
    static const char *const comments[] = {"// }\n", "/* if (x) {\n   break; */\n", "/* \" */\n"};
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        while (below(&source->blank_seed, 5) == 0)
            ph_put_string(out, "\n");
        while (below(&source->comment_seed, 5) == 0)
            ph_put_string(out, comments[below(&source->comment_seed, PH_LENGTH(comments))]);
        ph_put_bytes(out, text, (size_t)(end - text));
        ph_put_string(out, below(&source->comment_seed, 5) ? "\n" : " // note\n");
    }
}

static void write_file(const char *path, const char *start, pieces rest, random_source *source)
{
    ph_buffer out = {0};
    put_decorated(&out, start, source);
    while (rest.count) {
        unsigned chosen = below(&source->order_seed, rest.count);
        put_decorated(&out, rest.items[chosen], source);
        rest.items[chosen] = rest.items[--rest.count];
    }
    temp_file(path, keep_buffer(&out));
}

static const char CPP_DECLARATIONS[] =
    "template <class F>\nint apply(int x, F f)\n{\nreturn sink > 9 ? f(x) : 0;\n}\n"
    "struct Gauge {\nint level = sink > 3 ? sink : 1;\n"
    "explicit Gauge(int x)\n{\nif (x > 5)\nsink = level;\n}\n"
    "int read() const\n{\nif (level > sink)\nsink = 2;\nreturn level;\n}\n};\n"
    "inline int scale(int);\ninline long scale(long);\n";

static void write_header(const char *directory, random_source *source)
{
    const char *start = "extern volatile int sink;\n";
    pieces rest = {0};
    for (unsigned i = 0; i < HELPERS; i++) {
        const char *signature = format("static inline int helper%u(int x)", i);
        start = format("%s%s;\n", start, signature);
        rest.items[rest.count++] = make_function(&source->code_seed, signature, i / 2, false, "x");
    }
    if (source->is_cpp) {
        start = format("%s%s", start, CPP_DECLARATIONS);
        rest.items[rest.count++] =
            make_function(&source->code_seed, "inline int scale(\nint x)", 0, false, "x");
        rest.items[rest.count++] =
            make_function(&source->code_seed, "inline long scale(\nlong x)", 0, false, "x");
    }
    write_file(format("%s/inlined.h", directory), start, rest, source);
}

const char *random_source_write(const char *directory, random_source source)
{
    if (mkdir(temp_path(directory), 0700) != 0)
        fail_test("cannot make the directory %s", directory);
    write_header(directory, &source);
    const char *start = "#include \"inlined.h\"\nvolatile int sink;\n";
    pieces rest = {0};
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        const char *signature =
            format("__attribute__((noinline)) %sint work%u(int x)", i % 2 ? "static " : "", i);
        start = format("%s%s;\n", start, signature);
        rest.items[rest.count++] =
            make_function(&source.code_seed, signature, HELPERS, source.is_cpp,
                          i ? format("work%u(x)", i - 1) : "x");
    }
    rest.items[rest.count++] =
        format("int main(void)\n{\nreturn work%u(sink);\n}\n", FUNCTIONS - 1);
    const char *name = source.is_cpp ? "main.cpp" : "main.c";
    write_file(format("%s/%s", directory, name), start, rest, &source);
    return name;
}
