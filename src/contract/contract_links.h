/* The second step of validation: what the parts of a contract say about each other, such as ids, scopes and order. */
#pragma once
#include "base/json.h"
#include "contract/faults.h"

/* Checks a result of contract_check_shape(), and fills in what its values imply. */
void contract_check_links(json_t *canonical, Faults *faults);
