// Bootstrap replicates as reweightings of the rows, so that the data are never copied.
#ifndef MARGINSFAST_BOOTSTRAP_H
#define MARGINSFAST_BOOTSTRAP_H

#include <cstdint>
#include <functional>
#include <vector>

#include "averages.h"
#include "fit.h"

namespace marginsfast {

// What is drawn with replacement: clusters if they have codes, else the units that frequency
// weights count, else the rows of positive weight.
struct Resampling {
  Index rows = 0;
  Column outcome;
  Column weights;
  Groups clusters;
  bool frequencies = false;
  bool trials = false;  // The outcome is the share of a row's units that succeeded.
  // One for each replicate, which makes the draws the same on any thread and in any later pass.
  std::vector<std::uint64_t> seeds;
};

// Writes how many times over each row counts in the first replicate, and its outcome there.
void draw_resample(const Resampling& resampling, double* times, double* outcome);

// Writes a column of coefficients for each replicate, and returns how each fit ended.
std::vector<FitStatus> bootstrap_coefficients(const Design& design, const std::vector<int>& kept,
                                              Link link, const FitControl& control,
                                              const Resampling& resampling, double* out,
                                              Workers& workers);

// Writes a column of averages for each column of `coefficients`, with the rows reweighted as in
// its resample.
void replicate_averages(const Averages& averages, const Eigen::Map<const Matrix>& coefficients,
                        Column weights, const Resampling& resampling, double* out,
                        Workers& workers);

}  // namespace marginsfast

#endif
