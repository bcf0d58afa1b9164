#include "slurm/tres.h"

Amount tres_find(Slice list, int id)
{
    for (; list.len > 2; slice_take_until(&list, ',')) {
        if (list.at[0] != '0' + id || list.at[1] != '=')
            continue;
        uint64_t value = ABSENT;
        slice_skip(&list, 2);
        slice_take_number(&list, &value);
        return amount_of_row(value);
    }
    return ABSENT;
}
