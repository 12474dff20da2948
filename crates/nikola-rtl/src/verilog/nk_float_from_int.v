// Converts an integer to a float, to nearest even. 4 steps.
module nk_float_from_int #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23,
    // From 1 to 64.
    parameter BITS = 32,
    parameter IS_SIGNED = 1
) (
    input wire clk,
    input wire enable,
    input wire [BITS-1:0] a,
    output wire [EXPONENT+FRACTION:0] y
);
    localparam WIDTH = BITS > FRACTION + 3 ? BITS : FRACTION + 3;
    localparam integer HEADROOM = (1 << (EXPONENT - 1)) + BITS - 3;

    wire is_negative = IS_SIGNED != 0 && a[BITS-1];
    reg [BITS-1:0] magnitude_1;
    reg sign_1;
    always @(posedge clk) if (enable) begin
        magnitude_1 <= is_negative ? -a : a;
        sign_1 <= is_negative;
    end

    nk_float_pack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(WIDTH)) packer (
        .clk(clk), .enable(enable), .sign(sign_1), .zero_sign(1'b0),
        .headroom(HEADROOM[EXPONENT:0]), .magnitude({magnitude_1, {(WIDTH - BITS) {1'b0}}}),
        .is_finite(1'b1), .is_nan(1'b0), .y(y)
    );
endmodule
