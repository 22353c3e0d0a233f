/* What one path holds, and how that is read. */
#pragma once
#include "base/hash.h"
#include "base/stamp.h"

/* The letters are part of the fingerprint and of the stored formats. */
typedef enum {
	KIND_NONE = 0, /* nothing is there, or nothing that is covered */
	KIND_FILE = 'f',
	KIND_PROGRAM = 'x',
	KIND_LINK = 'l',
	KIND_UNREADABLE = 'u', /* its size and time stand for its content */
	KIND_FOLDER = 'd',
} Kind;

typedef struct {
	uint8_t kind;
	uint8_t digest[HASH_BYTES]; /* zero for KIND_NONE */
} Content;

bool content_equal(const Content *a, const Content *b);

/* Whether it is a file or a link whose bytes could be read. */
bool content_has_bytes(const Content *content);

/* The content that `bytes` are. */
Content content_of(Kind kind, const void *bytes, size_t size);

/* As text: the kind's letter and the digest in hex, or "-" for none. */
char *content_format(const Content *content);
MUST_CHECK bool content_parse(const char *text, Content *content);

/* Gets a file's bytes piece by piece. False, with errno, stops the reading. */
typedef bool ContentSink(const void *bytes, size_t size, void *data);

/*
 * Passes on the bytes of the file or the target of the link that `info` describes, in constant memory.
 * False, with errno, if they cannot be read.
 */
MUST_CHECK bool content_stream(int folder_fd, const char *name, const struct stat *info, ContentSink *sink, void *data);

/* Hashes what `info` describes. What has gone, or is no file or link, is KIND_NONE. False with errno. */
MUST_CHECK bool content_read(int folder_fd, const char *name, const struct stat *info, Content *content);
