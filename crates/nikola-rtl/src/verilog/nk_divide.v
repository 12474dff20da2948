// Unsigned a / b: `y` is the remainder above the quotient. DIVIDEND_BITS steps.
module nk_divide #(
    parameter DIVIDEND_BITS = 32,
    parameter DIVISOR_BITS = 32
) (
    input wire clk,
    input wire enable,
    input wire [DIVIDEND_BITS-1:0] a,
    input wire [DIVISOR_BITS-1:0] b,
    output wire [DIVISOR_BITS+DIVIDEND_BITS-1:0] y
);
    nk_long_division #(.STEPS(DIVIDEND_BITS), .DIVISOR_BITS(DIVISOR_BITS), .HEAD_BITS(0)) divider (
        .clk(clk), .enable(enable), .head({DIVISOR_BITS{1'b0}}), .tail(a), .divisor(b),
        .quotient(y[DIVIDEND_BITS-1:0]), .remainder(y[DIVIDEND_BITS+:DIVISOR_BITS])
    );
endmodule
