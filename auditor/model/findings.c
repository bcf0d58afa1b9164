#include "model/findings.h"

#define FINDING_ROW(id, name, ...) {#name, __VA_ARGS__},
const FindingInfo finding_info[FINDING_COUNT] = {FINDINGS(FINDING_ROW)};

char *findings_text(Findings findings)
{
    GString *text = g_string_new(NULL);
    for (Finding finding = 0; finding < FINDING_COUNT; finding++) {
        if (findings & BIT(finding))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", finding_info[finding].name);
    }
    return g_string_free(text, FALSE);
}

Finding findings_chief(Findings findings)
{
    Finding chief = FINDING_COUNT;
    for (Finding finding = 0; finding < FINDING_COUNT; finding++) {
        if ((findings & BIT(finding)) &&
            (chief == FINDING_COUNT || finding_info[finding].rank < finding_info[chief].rank))
            chief = finding;
    }
    return chief;
}

Finding finding_of_name(Slice name)
{
    Finding finding = 0;
    while (finding < FINDING_COUNT && !slice_is_nocase(name, finding_info[finding].name))
        finding++;
    return finding;
}
