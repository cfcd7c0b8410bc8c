#include "support/annotated.h"

#include <sys/stat.h>

static const char header[] = "/* Mixing. */\n"
                             "static inline int mix(int x)\n"
                             "{\n"
                             "    return x * 31 + (x >> 3);\n"
                             "}\n";

/* Offset 65531 of work() is line 0, and 65533 is line 2. */
static const char samples[] = "work:99999:10\n"
                              " 2: 10\n"
                              " 3: 100\n"
                              " 3.2: 90\n"
                              " 5: 200 rand:150 abs:50\n"
                              " 6: 0\n"
                              " 65531: 60\n"
                              " 65533: 40\n"
                              " 4: mix:77777\n"
                              "  0: 100\n"
                              "  2: 400\n"
                              "sparse:9:1\n"
                              " 100: 9\n"
                              " 101: mix:7\n"
                              "  2: 7\n";

const char *annotated_source(void)
{
    const char *text = "#include \"mix.h\"\n"
                       "#include <stdlib.h>\n"
                       "volatile int sink;\n"
                       "\n"
                       "__attribute__((noinline)) int work(int n)\n"
                       "{\n"
                       "\tint sum = 0; /* <img src=x onerror=alert(1)> &amp; </table> */\n"
                       "\tfor (int i = 0; i < n; i++)\t/* \033[2J \xc2\x9b \xff */\n"
                       "\t\tsum += mix(i + sink);\n"
                       "\tsum += rand();\n"
                       "\treturn sum + atoi(getenv(\"N\"));\n"
                       "}\n"
                       "\n"
                       "__attribute__((noinline)) void sparse(void)\n"
                       "{\n";
    for (int i = 0; i <= 200; i++)
        text = format("%s    sink += %d;\n", text, i);
    return format("%s}\nint main(int n, char **v) { sparse(); return work(n); }\n", text);
}

const char *annotated_tree(const char *tree, const char *main_text)
{
    mkdir(temp_path(tree), 0700);
    mkdir(temp_path(format("%s/src", tree)), 0700);
    temp_text(format("%s/src/mix.h", tree), header);
    temp_text(format("%s/src/main.c", tree), main_text);
    return temp_path(tree);
}

void annotated_record(const test_daemon *daemon, const char *tree, const char *build)
{
    require_tool("clang-22");
    const char *binary = temp_path(build);
    run_ok(ARGS("clang-22", "-O2", "-g", "-fdebug-info-for-profiling", "-w", "-o", binary,
                format("%s/src/main.c", tree)));
    cli_ok(daemon, "push-binary", "app", binary, "--source", tree, "--build", build);
}

const char *annotated_start(const test_daemon *daemon)
{
    const char *tree = annotated_tree("tree", annotated_source());
    annotated_record(daemon, tree, "v1");
    daemon_push(daemon, "app?build=v1", samples);
    return tree;
}
