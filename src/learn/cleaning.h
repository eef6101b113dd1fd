/* The paper's steps that drop or add training rows. None of them may ever see a test row. */
#pragma once

#include "learn/dataset.h"

typedef struct {
    bool drop_trivial;
    bool drop_outliers; /* rows with any feature three or more standard deviations from its mean */
    bool balance;       /* SMOTEENN */
} Cleaning;

/* Returns the data after the chosen steps, in the order above. A step that would leave no row is skipped. */
Dataset *cleaning_apply(const Dataset *data, Cleaning steps, uint64_t seed);
