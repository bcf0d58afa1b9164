#include "scene.h"

#define GAVE_UP(waiter, missing, below)                                                            \
    STEP_NOTE(NOTE_RANK_TIMEOUT, .numbers = {waiter, missing, below})
#define HEARD(first, last, ...) STEP_NOTE(NOTE_RANK_RANGE, .numbers = {first, last}, __VA_ARGS__)
#define RANKS(text, ...)                                                                           \
    DIAGNOSED(text, SLOW_COMPLETION, PARTIAL, .step = STEP(HALF_COUNTED, .nodes = "n[1-4]"),       \
              .logs = {DONE(END)}, __VA_ARGS__)

static const Scene scenes[] = {
    RANKS("rank 0 heard only from rank 2", .notes = {GAVE_UP(0, 2, 3), HEARD(2, 2), HEARD(0, 0)},
          .suspects = "n[2,4]", .evidence = "ranks 1,3$"),
    RANKS("another node's range does not count",
          .notes = {GAVE_UP(0, 2, 3), HEARD(3, 9), HEARD(1, 1, .node = "n2")},
          .evidence = "ranks 1-2$"),
    RANKS("the lines do not add up", .notes = {GAVE_UP(0, 1, 3)}, .suspects = "",
          .evidence = "the line$"),
    RANKS("the line counts more ranks than there are nodes", .notes = {GAVE_UP(2, 2, 2)},
          .suspects = "n4"),
    RANKS("the listing does not give its nodes in order", .notes = {GAVE_UP(0, 1, 1)},
          .nodes_unlisted = true, .suspects = ""),
};
SCENE_TEST(debug_lines_show_which_ranks_never_reported, scenes)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, debug_lines_show_which_ranks_never_reported, scenes);
}
