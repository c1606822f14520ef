/* Brings what timed and profiled runs found into one account. Private to the cause study. */
#pragma once

#include "study/causes.h"

/* Sets `causes` and `difference` from `coarse`, and from `blame`, whose causes it takes. */
void ledger_balance(CauseStudy *study);

/* The part of the difference that has a cause. */
double ledger_explained(const CauseStudy *study);
