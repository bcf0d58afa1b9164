#include "slurm/tres.h"

Amount tres_find(Slice list, uint32_t id)
{
    uint32_t first_digit = id;
    while (first_digit > 9)
        first_digit /= 10;
    for (uint64_t found = 0; list.len; slice_take_until(&list, ',')) {
        uint64_t value = ABSENT;
        if (list.at[0] == (char)('0' + first_digit) && slice_take_number(&list, &found) &&
            found == id && slice_take(&list, "=") && slice_take_number(&list, &value))
            return amount_of_row(value);
    }
    return ABSENT;
}
