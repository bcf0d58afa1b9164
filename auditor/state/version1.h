/* State files of release 1.0.0. */
#pragma once
#include "state/entry.h"

/* The tables of version 2 that say the same as root. NULL if root is damaged. */
json_t *version1_upgrade(json_t *root);
