/* Writing HTML and Markdown into which no text can bring markup of its own. */
#pragma once
#include "view/printer.h"

/*
 * Appends `markup` with its arguments: %s is printable and escaped, for an element or a quoted attribute
 * (NULL is empty); %d is an int; %f is a double, to two decimals; %% is itself.
 */
void html_put(GString *out, const char *markup, ...) G_GNUC_PRINTF(2, 3);

/* Appends text, escaped, with what it has in `backticks` as code. */
void html_prose(GString *out, const char *text);

/* The style sheet's class for a tone. */
const char *html_class(Tone tone);

/*
 * Appends text on one line. A word that Markdown or a forge could act on (a tag, a link, @name, #12, :emoji:)
 * goes into a code span, since a backslash does not stop a forge.
 */
void markdown_text(GString *out, const char *text);

/* Appends text as one code span. */
void markdown_code(GString *out, const char *text);
