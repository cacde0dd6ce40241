// SPDX-License-Identifier: MIT
/* The program that scripts/demo traces. It corrects words against the text on its input. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define WORD_SIZE 32
#define WORDS_MAX 16

static int least(int a, int b)
{
	return a < b ? a : b;
}

/* The Levenshtein distance, computed one row at a time. */
__attribute__((noinline)) int edit_distance(const char *from, const char *to)
{
	int row[WORD_SIZE] = { 0 }, length = (int)strnlen(to, WORD_SIZE - 1);

	for (int j = 1; j <= length; j++)
		row[j] = j;
	for (; *from; from++) {
		int diagonal = row[0]++;

		for (int j = 1; j <= length; j++) {
			int above = row[j];

			if (*from == to[j - 1])
				row[j] = diagonal;
			else
				row[j] = 1 + least(diagonal, least(above, row[j - 1]));
			diagonal = above;
		}
	}
	return row[length];
}

int main(int argc, char **argv)
{
	static char best[WORDS_MAX][WORD_SIZE], word[WORD_SIZE];
	int count = least(argc - 1, WORDS_MAX), distances[WORDS_MAX];

	for (int i = 0; i < count; i++)
		distances[i] = INT_MAX;
	while (scanf("%*[^a-z]") != EOF && scanf("%31[a-z]", word) == 1) {
		for (int i = 0; i < count; i++) {
			int distance = edit_distance(argv[i + 1], word);

			if (distance < distances[i]) {
				distances[i] = distance;
				memcpy(best[i], word, sizeof(word));
			}
		}
	}
	for (int i = 0; i < count; i++)
		printf("%s: did you mean \"%s\"?\n", argv[i + 1], best[i]);
	return 0;
}
