/* Words on which a forge acts where no code span can shield them: in a commit message or a title. Pure. */
#pragma once

/* Puts a space into each: @name, #12, a link to an issue, [skip ci]. */
char *forge_words_defuse(const char *text);
