#include "logs/read/files.h"
#include "suite.h"

static const char *const stems[][2] = {
    {"slurmd.log.2.gz", "slurmd.log"},        {"slurmd.log-20240305.zst", "slurmd.log"},
    {"slurmd.log-2024-03-05", "slurmd.log"},  {"slurmd.log.n01", "slurmd.log.n01"},
    {"slurmd.log.n01.1", "slurmd.log.n01"},   {"gpu-01", "gpu-01"},
    {"a/messages-20240305.xz", "a/messages"},
};

START_TEST(rotated_copies_share_a_stem)
{
    ck_assert_msg(slice_is(log_path_stem(slice_of(stems[_i][0])), stems[_i][1]), "%s",
                  stems[_i][0]);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, rotated_copies_share_a_stem, stems);
}
