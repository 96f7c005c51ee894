#include "winnow/base/status.h"

namespace winnow {

[[gnu::cold, gnu::noinline]] Status::Status(ErrorText error) : message_(std::make_unique<std::string>(error.text)) {}

}  // namespace winnow
