# shellcheck shell=bash disable=SC2034
# What rustc is given beside Cargo's profile `small`, for every library that is shipped or measured.

# Even at opt-level s, LLVM inlines an #[inline] function up to a cost of 325. The host's loops need far less,
# though more than opt-level z allows, under which some run ten times slower. Other functions need less than the
# usual 50.
SMALL_FLAGS=(-C strip=symbols -C llvm-args=-inlinehint-threshold=100 -C llvm-args=-inline-threshold=20)
