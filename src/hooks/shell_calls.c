#include "hooks/shell_calls.h"

#include "base/text.h"

#define PROGRAM "raphael"

enum {
	MAX_DEPTH = 16,
};

/* Words that leave the place of the command's name to a later one. */
static const char *const WRAPPERS[] = { "!",    "{",     "command", "do",    "elif", "else", "env",
	                                "exec", "if",    "nice",    "nohup", "sudo", "then", "timeout",
	                                "time", "until", "while",   "xargs", NULL };
static const char *const SHELLS[] = { "sh", "bash", "dash", "zsh", "eval", NULL };

typedef struct {
	const char *at;
	int depth;
	GPtrArray *calls;
} ShellScanner;

static void scan_commands(ShellScanner *scanner, char closer);

static void scan_nested(ShellScanner *scanner, char closer)
{
	if (scanner->depth >= MAX_DEPTH)
		return;
	scanner->depth++;
	scan_commands(scanner, closer);
	scanner->depth--;
}

static bool scan_substitution(ShellScanner *scanner)
{
	bool dollar = scanner->at[0] == '$' && scanner->at[1] == '(';
	if (!dollar && *scanner->at != '`')
		return false;
	scanner->at += dollar ? 2 : 1;
	scan_nested(scanner, dollar ? ')' : '`');
	return true;
}

static char *scan_word(ShellScanner *scanner, char closer)
{
	GString *word = g_string_new(NULL);
	char quote = 0;
	while (*scanner->at && (quote || (*scanner->at != closer && !strchr(" \t\r\n;&|()<>", *scanner->at)))) {
		if (quote != '\'' && scan_substitution(scanner))
			continue;
		char letter = *scanner->at++;
		if (letter == quote) {
			quote = 0;
		} else if (!quote && (letter == '\'' || letter == '"')) {
			quote = letter;
		} else if (letter != '\\' || quote == '\'') {
			g_string_append_c(word, letter);
		} else if (*scanner->at && *scanner->at++ != '\n') {
			g_string_append_c(word, scanner->at[-1]);
		}
	}
	return g_string_free(word, false);
}

static const char *program_name(const char *word)
{
	const char *slash = strrchr(word, '/');
	return slash ? slash + 1 : word;
}

/* An assignment, a wrapper, or a wrapper's option or number. */
static bool precedes_command(const char *word)
{
	return strchr(word, '=') || *word == '-' || g_ascii_isdigit(*word) ||
	       strings_contain((char *const *)WRAPPERS, program_name(word));
}

static void end_command(ShellScanner *scanner, GPtrArray *list)
{
	g_ptr_array_add(list, NULL);
	char **words = (char **)list->pdata;
	while (*words && precedes_command(*words))
		words++;
	if (*words && g_str_equal(program_name(*words), PROGRAM))
		g_ptr_array_add(scanner->calls, g_strdupv(words + 1 + text_equal(words[1], "--json")));
	else if (*words && strings_contain((char *const *)SHELLS, program_name(*words))) {
		g_autofree char *script = g_strjoinv(" ", words + 1);
		scan_nested(&(ShellScanner){ script, scanner->depth, scanner->calls }, 0);
	}
	g_ptr_array_set_size(list, 0);
}

/* From the start of a line to the end of the line that holds `delimiter` alone. */
static void skip_document(ShellScanner *scanner, const char *delimiter)
{
	for (bool ended = false; *scanner->at && !ended; scanner->at += *scanner->at == '\n') {
		scanner->at += strspn(scanner->at, "\t");
		size_t length = strcspn(scanner->at, "\n");
		ended = length == strlen(delimiter) && strncmp(scanner->at, delimiter, length) == 0;
		scanner->at += length;
	}
}

static void scan_redirection(ShellScanner *scanner, char closer, GPtrArray *delimiters)
{
	bool opens_document = strspn(scanner->at, "<") == 2;
	scanner->at += strspn(scanner->at, "<>&-");
	scanner->at += strspn(scanner->at, " \t");
	g_autofree char *target = scan_word(scanner, closer);
	if (opens_document)
		g_ptr_array_add(delimiters, g_steal_pointer(&target));
}

static void scan_separator(ShellScanner *scanner, GPtrArray *delimiters)
{
	char separator = *scanner->at++;
	if (separator == '(')
		scan_nested(scanner, ')');
	if (separator != '\n')
		return;
	EACH (char, delimiter, delimiters)
		skip_document(scanner, delimiter);
	g_ptr_array_set_size(delimiters, 0);
}

static void scan_commands(ShellScanner *scanner, char closer)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) delimiters = g_ptr_array_new_with_free_func(g_free);
	while (*(scanner->at += strspn(scanner->at, " \t\r")) && *scanner->at != closer) {
		if (*scanner->at == '#') {
			scanner->at += strcspn(scanner->at, "\n");
		} else if (strncmp(scanner->at, "\\\n", 2) == 0) {
			scanner->at += 2;
		} else if (strchr("<>", *scanner->at)) {
			scan_redirection(scanner, closer, delimiters);
		} else if (strchr("\n;&|()", *scanner->at)) {
			end_command(scanner, words);
			scan_separator(scanner, delimiters);
		} else {
			g_ptr_array_add(words, scan_word(scanner, closer));
		}
	}
	scanner->at += *scanner->at != '\0';
	end_command(scanner, words);
}

GPtrArray *shell_raphael_calls(const char *line)
{
	ShellScanner scanner = { line, 0, g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev) };
	if (line && strstr(line, PROGRAM))
		scan_commands(&scanner, 0);
	return scanner.calls;
}

bool shell_gives_option(char *const *words, const char *option, const char *value)
{
	for (size_t length = strlen(option); *words && !g_str_equal(*words, "--"); words++) {
		if (strncmp(*words, option, length) != 0 || ((*words)[length] && (*words)[length] != '='))
			continue;
		if (!value || text_equal((*words)[length] ? *words + length + 1 : words[1], value))
			return true;
	}
	return false;
}
