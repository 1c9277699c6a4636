// The core needs arithmetic as it is written: exp() rounds by adding and subtracting a large
// number, and missing values and limits are NaN and infinity. Some compiler flags give that up.
// Where a macro shows such a flag the build is refused, and otherwise the library's loading is.
#ifndef MARGINSFAST_ARITHMETIC_H
#define MARGINSFAST_ARITHMETIC_H

namespace marginsfast {

// Null if this build's arithmetic is sound, and otherwise a message with the cause and the remedy.
const char* arithmetic_fault();

}  // namespace marginsfast

#endif
