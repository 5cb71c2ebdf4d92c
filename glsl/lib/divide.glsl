// Quotient and remainder of whole numbers. `divisor` holds the divisor and its inverse.
// The estimate may be off by one, so the planner keeps dividends small enough for that.
vec2 divide(float dividend, vec2 divisor) {
    float quotient = floor(dividend * divisor.y);
    float remainder = dividend - quotient * divisor.x;
    float error = step(divisor.x, remainder) - step(remainder, -0.5);
    return vec2(quotient + error, remainder - error * divisor.x);
}
