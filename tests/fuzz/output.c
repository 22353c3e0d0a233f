/* What a check prints: captured, counted, measured and cut down to its failing part. */
#include "target.h"

#include "base/text.h"
#include "output/capture.h"
#include "output/output.h"

#define SECRET "hunter2hunter2"

enum {
	KEPT_BYTES = 1024,
};

static void capture_in_two(const GString *input)
{
	g_autoptr(Capture) capture = capture_new(KEPT_BYTES, (char *[]){ "API_TOKEN=" SECRET, NULL });
	size_t half = input->len / 2;
	capture_add(capture, input->str, half);
	capture_add(capture, input->str + half, input->len - half);
	g_autoptr(GString) kept = capture_text(capture);
	g_assert_cmpuint(kept->len, <=, KEPT_BYTES);
	g_assert_null(memmem(kept->str, kept->len, SECRET, strlen(SECRET)));
}

static void assert_sound(const OutputReading *reading)
{
	g_assert_true(reading->tests_run >= 0 && reading->tests_passed >= 0 && reading->tests_failed >= 0);
	g_assert_true(reading->failures >= 0 && reading->tests_skipped >= 0 && reading->build_errors >= 0);
	g_assert_true(*reading->error_class && g_utf8_validate(reading->error_class, -1, NULL));
	g_assert_null(strchr(reading->error_class, '\n'));
	g_assert_true(!reading->names_all_failures || (reading->has_summary && !reading->broke));
	GStrv lists[] = { reading->failing_tests, reading->passing_tests, reading->skipped_tests,
		          reading->failing_files };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		g_assert_cmpuint(strings_count(lists[i]), <=, OUTPUT_MAX_NAMES);
		EACH_STRING (name, lists[i])
			g_assert_true(g_utf8_validate(name, -1, NULL) && !strchr(name, '\n'));
	}
}

void feed_output(const GString *input)
{
	capture_in_two(input);
	g_auto(OutputReading) reading = output_read(input->str, input->len, "/work/project");
	assert_sound(&reading);
	g_auto(OutputReading) results = { 0 };
	if (output_add_junit(&results, input->str, input->len, "results.xml", NULL))
		assert_sound(&results);

	int64_t micros = 0;
	if (output_metric(input->str, input->len, "took (\\S+)", &micros))
		g_assert_cmpint(micros, >, INT64_MIN);

	g_autofree char *part = output_failing_part(input->str, input->len, KEPT_BYTES);
	g_assert_true(strlen(part) <= KEPT_BYTES && g_utf8_validate(part, -1, NULL));
}
