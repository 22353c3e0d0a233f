#include "base/error.h"

#include <errno.h>

#define DOMAIN_PREFIX "raphael:"

void error_set(GError **error, ExitStatus status, const char *code, const char *format, ...)
{
	if (!error)
		return;
	g_autofree char *domain = g_strconcat(DOMAIN_PREFIX, code, NULL);
	va_list arguments;
	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(g_quark_from_string(domain), (int)status, format, arguments));
	va_end(arguments);
}

void error_set_errno(GError **error, const char *action, const char *path)
{
	error_set(error, EXIT_STATE, "io-error", "cannot %s %s: %s. Mend that, then run the command again.", action,
	          path, g_strerror(errno));
}

static bool is_ours(const GError *error)
{
	return g_str_has_prefix(g_quark_to_string(error->domain), DOMAIN_PREFIX);
}

ExitStatus error_status(const GError *error)
{
	return is_ours(error) ? (ExitStatus)error->code : EXIT_STATE;
}

const char *error_code(const GError *error)
{
	return is_ours(error) ? g_quark_to_string(error->domain) + strlen(DOMAIN_PREFIX) : "io-error";
}
