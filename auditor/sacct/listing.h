/* Jobs from the output of sacct, as people save it. */
#pragma once
#include "model/source.h"
#include "sacct/options.h"

/* Reads the header, so that the source's fields are known. */
Source *listing_open(const ListingOptions *options, GError **error);
