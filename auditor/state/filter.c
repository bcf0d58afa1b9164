#include "state/filter.h"

uint64_t filter_apply(const Filter *filter, Audit *audit)
{
    guint rows = 0;
    for (guint i = 0; i < audit->rows->len; i++) {
        const Row *row = audit_row(audit, i);
        if (row->verdict.severity < SEVERITY_WARNING || !filter->drops_row(filter->context, row))
            *audit_row(audit, rows++) = *row;
    }
    guint incidents = 0;
    for (guint i = 0; i < audit->incidents->len; i++) {
        if (!filter->drops_incident(filter->context, audit_incident(audit, i)))
            *audit_incident(audit, incidents++) = *audit_incident(audit, i);
    }
    uint64_t dropped = (uint64_t)(audit->rows->len - rows) + (audit->incidents->len - incidents);
    g_array_set_size(audit->rows, rows);
    g_array_set_size(audit->incidents, incidents);
    return dropped;
}
