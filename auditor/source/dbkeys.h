/* The statements that find the primary keys of the jobs in a scope. */
#pragma once
#include "model/source.h"
#include "source/schema.h"

/* Each returns one column of keys. A long window is cut into that many slices. */
GPtrArray *key_statements(const Schema *schema, const Scope *scope, unsigned slices);
