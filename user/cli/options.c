// SPDX-License-Identifier: MIT
#include "cli/options.h"

#include "base/text.h"
#include "base/vec.h"
#include "uapi/linux/tracetool.h"

typedef VEC(struct option) option_list;

/* Copies @options and adds --help. The terminating entry is present but not counted. */
static option_list with_help(const struct option *options)
{
	option_list known = { 0 };

	for (; options->name; options++)
		vec_push(&known, *options);
	vec_push(&known, (struct option){ "help", no_argument, NULL, 'h' });
	*vec_reserve(&known, 1) = (struct option){ 0 };
	return known;
}

static struct choices choices_of(const option_list *known)
{
	return (struct choices){ known->at, known->count, sizeof(*known->at) };
}

/* @word is --NAME or --NAME=VALUE, and @option is what getopt_long() made of it. */
static int check_long(const option_list *known, const char *word, int option, struct error *err)
{
	char *name = allocated(strndup(word + 2, strcspn(word + 2, "=")));
	bool exact = false;

	vec_for_each(each, known)
		exact |= !strcmp(name, each->name);
	if (!exact) {
		error_format(err, "unknown option --%s", name);
		choice_suggest(choices_of(known), "--", name, err);
	} else if (option == ':' || option == '?') {
		error_format(err, "--%s %s value", name, option == ':' ? "needs a" : "takes no");
	}
	free(name);
	return exact && option != ':' && option != '?' ? 0 : -1;
}

/* Reject a long option typed with one dash, so that -output is not read as -o utput. */
static int check_short(const option_list *known, const char *word, int option, struct error *err)
{
	char *name = allocated(strndup(word + 1, strcspn(word + 1, "=")));
	bool is_long = option != 'h' && choice_find(choices_of(known), name) >= 0;

	if (option == ':')
		error_format(err, "-%c needs a value", optopt);
	else
		error_format(err, "unknown option %s", word);
	if (option != ':' && strlen(name) > 1)
		choice_suggest(choices_of(known), "--", name, err);
	free(name);
	return is_long || option == ':' || option == '?' ? -1 : 0;
}

/* Returns the argument in which getopt_long() will find the next option. */
static const char *next_word(int argc, char **argv)
{
	for (int i = max(optind, 1); i < argc; i++)
		if (argv[i][0] == '-' && argv[i][1])
			return argv[i];
	return "";
}

int option_next(int argc, char **argv, const char *letters, const struct option *options)
{
	option_list known = with_help(options);
	const char *word = next_word(argc, argv);
	bool stop = *letters == '+';
	char *quiet = xasprintf("%s:h%s", stop ? "+" : "", letters + stop);
	int option = getopt_long(argc, argv, quiet, known.at, NULL), ret = 0;
	struct error err;

	if (option != -1)
		ret = (word[1] == '-' ? check_long : check_short)(&known, word, option, &err);
	vec_free(&known);
	free(quiet);
	if (ret)
		cli_usage("%s", err.text);
	if (option == 'h')
		cli_help();
	return option;
}

int option_choice(const char *name, struct choices choices)
{
	struct error err;
	int index = choice_take(choices, name, optarg, &err);

	if (index < 0)
		cli_usage("%s", err.text);
	return index;
}

u64 option_number(const char *name, u64 least, u64 most)
{
	u64 value;

	if (!text_to_number(optarg, &value) || value < least || value > most)
		cli_usage("%s takes a number from %" PRIu64 " to %" PRIu64 ", not %s", name, least,
			  most, optarg);
	return value;
}

u64 option_size(const char *name, u64 least, u64 most)
{
	const int low = __builtin_ctzll(least) / 10, high = __builtin_ctzll(most) / 10;
	u64 wanted, size = least;

	if (!text_to_size(optarg, &wanted) || wanted < least || wanted > most)
		cli_usage("%s takes a size from %" PRIu64 "%c to %" PRIu64 "%c, not %s", name,
			  least >> 10 * low, "BKMG"[low], most >> 10 * high, "BKMG"[high], optarg);
	while (size < wanted)
		size *= 2;
	return size;
}

double option_percent(const char *name, double most)
{
	char *end;
	double value = strtod(optarg, &end);

	if (end == optarg || end[*end == '%'] || !(value >= 0 && value <= most))
		cli_usage("%s takes a percentage, such as 0.1, not %s", name, optarg);
	return value;
}

u64 option_ring_size(void)
{
	return option_size("--buffer-size", TRACETOOL_RING_SIZE_MIN, TRACETOOL_RING_SIZE_MAX);
}

const char *option_output(void)
{
	if (!*optarg)
		cli_usage("-o needs a file's name");
	return optarg;
}

unsigned int option_backend(void)
{
	static const char *const names[] = { "auto", "module", "perf" };

	return option_choice("--backend", CHOICES(names));
}

bool option_json(void)
{
	struct error err;

	if (!HAVE_JANSSON && fail_unbuilt(&err, "JSON output", "libjansson-dev"))
		exit(cli_fail(&err));
	return true;
}

int operand_choice(const char *noun, struct choices choices, const char *typed)
{
	int index = choice_find(choices, typed);
	struct error err;

	if (index >= 0)
		return index;
	error_format(&err, "unknown %s %s", noun, typed);
	choice_suggest(choices, "", typed, &err);
	cli_usage("%s", err.text);
}
