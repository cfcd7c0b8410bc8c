/* Prints the commonest word stem on standard input.
 *
 * The files in fragments/ count lines from the start of each function, so a line that is added to
 * or removed from a function must be changed there too. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { WORD_SIZE = 32, SLOTS = 4096 };

static struct {
    char word[WORD_SIZE];
    unsigned count;
} table[SLOTS];

size_t stem(char *word)
{
    size_t length = 0;
    for (const char *at = word; *at; at++) {
        if (isalpha((unsigned char)*at))
            word[length++] = (char)tolower((unsigned char)*at);
    }
    word[length] = '\0';
    if (length > 6 && strcmp(word + length - 4, "ment") == 0)
        length -= 4;
    else if (length > 5 && strcmp(word + length - 3, "ing") == 0)
        length -= 3;
    else if (length > 4 && strcmp(word + length - 2, "ed") == 0)
        length -= 2;
    else if (length > 4 && strcmp(word + length - 2, "ly") == 0)
        length -= 2;
    else if (length > 3 && word[length - 1] == 's')
        length -= 1;
    word[length] = '\0';
    return length;
}

static unsigned hash(const char *word)
{
    unsigned value = 2166136261U;
    for (; *word; word++)
        value = (value ^ (unsigned char)*word) * 16777619U;
    return value;
}

void tally(const char *word, size_t length)
{
    unsigned slot = hash(word) % SLOTS;
    for (unsigned tried = 0; tried < SLOTS; tried++, slot = (slot + 1) % SLOTS) {
        if (table[slot].count == 0)
            memcpy(table[slot].word, word, length + 1);
        if (strcmp(table[slot].word, word) == 0) {
            table[slot].count++;
            return;
        }
    }
}

void report(void)
{
    unsigned best = 0;
    for (unsigned slot = 1; slot < SLOTS; slot++) {
        if (table[slot].count > table[best].count)
            best = slot;
    }
    printf("%s %u\n", table[best].word, table[best].count);
}

int main(void)
{
    char word[WORD_SIZE];
    while (scanf("%31s", word) == 1) {
        size_t length = stem(word);
        if (length > 3)
            tally(word, length);
    }
    report();
    return 0;
}
