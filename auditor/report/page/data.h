/* What page.js draws from. */
#pragma once
#include "model/audit.h"

#include <jansson.h>

enum {
    PAGE_MAX_ROWS = 100000 /* past this, the page lists the most severe and says so */
};

json_t *page_data(const Audit *audit);
