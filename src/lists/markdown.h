/* Markdown as lines, each with what the block structure makes of it. Pure. */
#pragma once
#include "base/error.h"

#define NO_BREAK_SPACE "\u00a0"

typedef enum {
	BOX_NONE,
	BOX_OPEN,
	BOX_TICKED,
} Box;

typedef struct {
	const char *text;
	const char *content; /* after its indent, quote marks, bullets, hashes and checkbox */
	Box box;
	const char *mark; /* what is between the brackets of its box */
	size_t mark_length;
	int heading_level; /* 0: no heading */
	bool is_item;      /* it starts with a bullet or a number */
	bool is_optional;  /* "- [ ]*", as Kiro writes it */
	bool is_sample;    /* in a code fence, a comment or the front matter */
	bool is_code;      /* between the two lines of a fence */
} MarkdownLine;

typedef struct {
	char *storage; /* the lines, each at the offset that it has in the text */
	MarkdownLine *lines;
	size_t count;
	size_t body;       /* the index of the first line after the front matter; 0 if there is none */
	size_t open_fence; /* the number of the line with a fence that is never closed, or 0 */
} Markdown;

/* `text` has Unix line ends. Only one that is too large fails. */
Markdown *markdown_read(const char *text, const char *name, GError **error);
void markdown_free(Markdown *markdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Markdown, markdown_free)
