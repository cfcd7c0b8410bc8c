// Input for cfg_test.c: a program that throws, catches and cleans up, in and around loops.
// It includes no header, so it compiles where no C++ library is installed.
extern "C" int printf(const char *, ...);
extern "C" int strcmp(const char *, const char *);
extern "C" [[noreturn]] void abort();

struct Error {
    const char *what;
};
struct Overflow : Error {
};
struct Syntax : Error {
};

[[gnu::cold, gnu::noinline]] void complain(const char *what)
{
    printf("%s\n", what);
}

struct Stack {
    double *items = new double[4];
    int count = 0, room = 4;

    ~Stack()
    {
        if (count > 1)
            complain("values are left over");
        delete[] items;
    }

    [[gnu::noinline]] void push(double value)
    {
        if (value != value)
            throw Overflow{{"not a number"}};
        if (count == room) {
            double *larger = new double[room *= 2];
            for (int i = 0; i < count; i++)
                larger[i] = items[i];
            delete[] items;
            items = larger;
        }
        items[count++] = value;
    }

    double pop()
    {
        if (count == 0)
            throw Syntax{{"too few operands"}};
        return items[--count];
    }
};

void apply(Stack &stack, char symbol)
{
    double right = stack.pop(), left = stack.pop();
    switch (symbol) {
    case '+':
        return stack.push(left + right);
    case '*':
        return stack.push(left * right);
    case '/':
        if (right == 0)
            throw Overflow{{"division by zero"}};
        return stack.push(left / right);
    default:
        throw Syntax{{"unknown operator"}};
    }
}

double evaluate(const char *text)
{
    Stack stack;
    for (; *text; text++) {
        try {
            if (*text >= '0' && *text <= '9')
                stack.push(*text - '0');
            else if (*text != ' ') [[likely]]
                apply(stack, *text);
        } catch (const Overflow &error) {
            complain(error.what);
            stack.push(0);
        }
    }
    return stack.pop();
}

double evaluate_or_die(const char *text) noexcept
{
    return text ? evaluate(text) : 0;
}

double evaluate_with_retries(const char *text, int tries)
{
    for (;;) {
        Stack results;
        try {
            results.push(evaluate(text));
            return results.pop();
        } catch (...) {
            if (--tries < 1)
                throw;
            text++;
        }
    }
}

[[noreturn]] void repeat(const char *text)
{
    for (int column = 0;;) {
        printf("%g ", evaluate_or_die(text));
        if (++column == 8) {
            printf("\n");
            column = 0;
        }
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        try {
            if (strcmp(argv[i], "--repeat") == 0)
                repeat(argv[i + 1]);
            printf("%g\n", evaluate_with_retries(argv[i], argc));
        } catch (const Syntax &error) {
            complain(error.what);
        } catch (...) {
            abort();
        }
    }
}
