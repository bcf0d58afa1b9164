#include "nights.h"

enum { ENERGY = 1 << METRIC_ENERGY };

/* The night after one on which n1 had energy figures and a log. */
static const struct {
    NodeStatus node;
    bool blamed;
    const char *text;
} nights[] = {
    {{.log_last = NOON, .measured = ENERGY, .unmeasured = ENERGY}, false, NULL},
    {{.log_last = NOON}, false, NULL},
    {{.log_last = NOON, .unmeasured = ENERGY}, false, "energy is no longer measured"},
    {{.log_last = NOON, .unmeasured = ENERGY}, true, NULL},
    {{.measured = ENERGY}, false, "log has vanished"},
    {{.log_last = NOON, .last_launch = NOON + DAY}, false, "log has vanished or stopped"},
};

static Audit *night_of_node(int night, NodeStatus node, bool blamed)
{
    Audit *audit = sample_audit(NOON + night * DAY);
    node.cluster = "lab";
    node.name = "n1";
    g_array_append_val(audit->nodes, node);
    if (blamed)
        sample_row(audit, 7, "n[1-2]", NOON + night * DAY);
    play(audit, NULL);
    return audit;
}

START_TEST(what_vanishes_between_nights_is_an_incident_once)
{
    audit_free(night_of_node(0, (NodeStatus){.log_last = NOON, .measured = ENERGY}, false));
    g_autoptr(Audit) next = night_of_node(1, nights[_i].node, nights[_i].blamed);
    ck_assert_uint_eq(next->incidents->len, nights[_i].text != NULL);
    if (nights[_i].text)
        assert_holds(audit_incident(next, 0)->text, nights[_i].text);
    g_autoptr(Audit) third = night_of_node(2, nights[_i].node, nights[_i].blamed);
    ck_assert_uint_eq(third->incidents->len, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, what_vanishes_between_nights_is_an_incident_once, nights);
}
