// The inner loops, as a table of functions with one build for each instruction set.
// This header holds no code: it is also read by files compiled for other targets.
#ifndef MARGINSFAST_KERNELS_H
#define MARGINSFAST_KERNELS_H

#ifdef __x86_64__
#define MARGINSFAST_WIDE_TARGETS
#endif

namespace marginsfast {

// Row counts given to a kernel are multiples of this, the widest target's number of lanes.
constexpr int kMostLanes = 8;

enum class LinkKind { kIdentity, kLogit, kProbit, kCloglog, kCauchit, kLog, kPower, kTable };

// A curve that the user wrote, as polynomial pieces in a position that runs from -1 to 1 across
// each. It is constant beyond the outer breaks.
struct LinkTable {
  const double* breaks = nullptr;
  // For each piece, and each derivative of order 0 to 3, the coefficients from the constant up.
  const double* coefficients = nullptr;
  int pieces = 0;
  int terms = 0;
};

struct Link {
  LinkKind kind;
  double exponent;  // Of a power link, whose mean is index^exponent.
  LinkTable table{};
};

// Where to write a function of the index and its first three derivatives. Null entries are skipped.
struct Curve {
  double* derivative[4];
};

enum class Curvature { kExpected, kObserved };

struct Columns {
  const double* const* values;
  int count;
};

// Bernoulli rows, or least-squares rows under the identity link.
struct LikelihoodRows {
  const double* index;
  const double* outcome;
  const double* weight;
  const double* penalty;  // Each row adds penalty * log(density). May be null.
  double* log_likelihood;
  double* score;
  double* curvature;
  Columns ahead{};  // The arithmetic leaves memory idle, so it asks for the next block of these.
};

struct GramRows {
  Columns columns;
  const double* curvature;
  const double* score;
  double* const* weighted;  // Where to write each column times the curvature.
};

struct Kernels {
  const char* name;
  int lanes;
  void (*fill)(double value, int rows, double* out);
  void (*copy)(const double* values, int rows, double* out);
  // A copy from the data, which also asks memory for the same column's next block.
  void (*stream)(const double* values, int rows, double* out);
  void (*convert)(const int* values, int rows, double* out);
  // The values at rising `places`, which start from 1. It too asks for the next block.
  void (*pick)(const double* values, const int* places, int rows, double* out);
  void (*pick_integers)(const int* values, const int* places, int rows, double* out);
  // Adds `stride` times each row's level, which is at most the last. `rows` must be a multiple of
  // twice the lanes.
  void (*add_cells)(const int* codes, int first_code, int levels, int stride, int rows, int* out);
  void (*multiply)(const double* left, const double* right, int rows, double* out);
  // out += scale * left * right
  void (*add_product)(const double* left, const double* right, double scale, int rows, double* out);
  // Zeroes `out` where the code is another.
  void (*keep_matches)(const double* codes, double code, int rows, double* out);
  // Infinite if no value is positive.
  double (*least_positive)(const double* values, int rows);
  // Whether every value lies between the ends, or on one. A NaN does not.
  bool (*all_within)(const double* values, double low, double high, int rows);
  // Turns each hash by some bits and adds the bits of a value. Hashes are held as doubles.
  void (*add_bits)(const double* values, int rows, double* hashes);
  // The weight of the outcomes that lie on the side of `threshold` where the index does.
  double (*weigh_hits)(const double* index, double threshold, const double* outcome,
                       const double* weight, int rows);
  // out += columns * coefficients
  void (*combine)(Columns columns, const double* coefficients, int rows, double* out);
  // out[i + stride * j] += left[i] . right[j]. With `upper`, entries with i > j may be left out.
  void (*cross_product)(Columns left, Columns right, int rows, bool upper, double* out, int stride);
  // Adds the upper triangle of X'WX to `out`, and X's to one more column of it.
  void (*gram)(GramRows data, int rows, double* out);
  // Lays columns out row by row, with rows of `width`, a multiple of the lanes.
  void (*transpose)(Columns columns, int rows, int width, double* out);
  // Adds scale[i] times row i of a row-major matrix to row target[i] of another.
  void (*scatter_rows)(const int* target, const double* scale, const double* matrix, int width,
                       int rows, double* out);
  // The inverse link, or its logarithm.
  void (*curve)(Link link, bool logarithm, const double* index, int rows, Curve out);
  // Fills the rows' outputs and returns the sum of their log-likelihoods.
  double (*likelihood)(Link link, Curvature curvature, LikelihoodRows data, int rows);
};

namespace baseline {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}

}  // namespace marginsfast

#endif
