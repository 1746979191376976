/* How far correlated genes inflate the variance of each test. logit-gsa(1) states the method. */
#ifndef MDGSA_INFLATION_H
#define MDGSA_INFLATION_H

#include "mdgsa/logit.h"
#include "mdgsa/measurements.h"

/* From each measurement's noise, sample by sample, in units of its sd. */
void inflation_from_samples(const Measurements *measurements, const LogitModels *models,
                            const Noise *noises, const SignedSet *sets, size_t count,
                            SetResult *results);

/* From the measurements' standard errors, were the members' noise to have this correlation. */
void inflation_from_errors(const Measurements *measurements, const LogitModels *models,
                           double correlation, const SignedSet *sets, size_t count,
                           SetResult *results);

#endif
