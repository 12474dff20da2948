// IEEE 754 a * b + c, rounded once, to nearest even. 9 steps.
//
// The sum is made in a window in which the product has a fixed place. The addend starts above it,
// and is shifted right to meet it:
//
//     | addend | 2 bits | product | 2 bits | sticky |
//
// A product that belongs lower still may stay: it is under a quarter of the addend's last place.
module nk_float_multiply_add #(
    parameter EXPONENT = 8,
    parameter FRACTION = 23
) (
    input wire clk,
    input wire enable,
    input wire [EXPONENT+FRACTION:0] a,
    input wire [EXPONENT+FRACTION:0] b,
    input wire [EXPONENT+FRACTION:0] c,
    output wire [EXPONENT+FRACTION:0] y
);
    localparam SIGN = EXPONENT + FRACTION;
    localparam PRECISION = FRACTION + 1;
    localparam WINDOW = 3 * PRECISION + 5;
    localparam integer BIAS = (1 << (EXPONENT - 1)) - 1;
    // From the sum of the factors' exponents to the biased exponent of the window's top bit.
    localparam integer TO_TOP = PRECISION + 3 - BIAS;

    wire [EXPONENT-1:0] a_exponent, b_exponent, c_exponent;
    wire [FRACTION:0] a_significand, b_significand, c_significand;
    wire a_is_finite, a_is_nan, b_is_finite, b_is_nan, c_is_finite, c_is_nan;
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) a_fields (
        .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand),
        .is_finite(a_is_finite), .is_nan(a_is_nan)
    );
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) b_fields (
        .magnitude(b[SIGN-1:0]), .exponent(b_exponent), .significand(b_significand),
        .is_finite(b_is_finite), .is_nan(b_is_nan)
    );
    nk_float_fields #(.EXPONENT(EXPONENT), .FRACTION(FRACTION)) c_fields (
        .magnitude(c[SIGN-1:0]), .exponent(c_exponent), .significand(c_significand),
        .is_finite(c_is_finite), .is_nan(c_is_nan)
    );

    // Step 1: unpack.
    reg [FRACTION:0] a_1, b_1, c_1;
    reg [EXPONENT+1:0] top_1;
    reg [EXPONENT-1:0] c_exponent_1;
    reg product_sign_1, product_is_zero_1, product_is_finite_1, c_sign_1, c_is_finite_1, is_nan_1;
    always @(posedge clk) if (enable) begin
        {a_1, b_1, c_1} <= {a_significand, b_significand, c_significand};
        top_1 <= {2'b00, a_exponent} + {2'b00, b_exponent} + TO_TOP[EXPONENT+1:0];
        product_sign_1 <= a[SIGN] != b[SIGN];
        product_is_zero_1 <= !(|a[SIGN-1:0]) || !(|b[SIGN-1:0]);
        product_is_finite_1 <= a_is_finite && b_is_finite;
        {c_sign_1, c_exponent_1, c_is_finite_1} <= {c[SIGN], c_exponent, c_is_finite};
        is_nan_1 <= a_is_nan || b_is_nan || c_is_nan;
    end

    // Steps 2 to 4: multiply.
    wire [2*PRECISION-1:0] product_4;
    nk_float_product #(.WIDTH(PRECISION)) multiplier (
        .clk(clk), .enable(enable), .a(a_1), .b(b_1), .y(product_4)
    );

    // Meanwhile, step 2 places the window, and settles what infinities do.
    wire [EXPONENT+1:0] distance = top_1 - {2'b00, c_exponent_1};
    wire addend_leads = distance[EXPONENT+1] || product_is_zero_1;
    wire subtracts = product_sign_1 != c_sign_1;

    reg [FRACTION:0] c_2;
    reg [EXPONENT:0] distance_2, top_2;
    reg sign_2, subtracts_2, is_finite_2, is_nan_2;
    always @(posedge clk) if (enable) begin
        c_2 <= c_1;
        distance_2 <= addend_leads ? {(EXPONENT + 1) {1'b0}} : distance[EXPONENT:0];
        top_2 <= addend_leads ? {1'b0, c_exponent_1} : top_1[EXPONENT:0];
        sign_2 <= c_is_finite_1 ? product_sign_1 : c_sign_1;
        subtracts_2 <= subtracts && product_is_finite_1 && c_is_finite_1;
        is_finite_2 <= product_is_finite_1 && c_is_finite_1;
        is_nan_2 <= is_nan_1
            || !product_is_finite_1 && (product_is_zero_1 || !c_is_finite_1 && subtracts);
    end

    // Step 3 aligns the addend, and step 4 inverts it for a subtraction.
    wire [WINDOW-2:0] aligned;
    wire sticky;
    nk_float_shift_right #(.WIDTH(WINDOW - 1), .DISTANCE_BITS(EXPONENT + 1)) aligner (
        .a({c_2, {(2 * PRECISION + 4) {1'b0}}}), .distance(distance_2), .y(aligned), .sticky(sticky)
    );

    reg [WINDOW-1:0] addend_3, addend_4;
    reg sign_3, subtracts_3, sign_4, subtracts_4;
    always @(posedge clk) if (enable) begin
        addend_3 <= {aligned, sticky};
        {sign_3, subtracts_3} <= {sign_2, subtracts_2};

        addend_4 <= addend_3 ^ {WINDOW{subtracts_3}};
        {sign_4, subtracts_4} <= {sign_3, subtracts_3};
    end

    // Step 5 adds, and step 6 takes the magnitude. A difference is one too small, for want of a
    // carry in: so a negative one needs only inverting, and a positive one gets its one here.
    reg [WINDOW:0] sum_5;
    reg sign_5, subtracts_5;
    wire is_negative = sum_5[WINDOW];

    reg [WINDOW-1:0] magnitude_6;
    reg sign_6, zero_sign_6;
    always @(posedge clk) if (enable) begin
        sum_5 <= {subtracts_4, addend_4} + {{(PRECISION + 3) {1'b0}}, product_4, 3'b000};
        {sign_5, subtracts_5} <= {sign_4, subtracts_4};

        if (is_negative) magnitude_6 <= ~sum_5[WINDOW-1:0];
        else magnitude_6 <= sum_5[WINDOW-1:0] + {{(WINDOW - 1) {1'b0}}, subtracts_5};
        sign_6 <= sign_5 != is_negative;
        zero_sign_6 <= sign_5 && !subtracts_5;
    end

    wire [EXPONENT:0] headroom_5;
    nk_float_delay #(.WIDTH(EXPONENT + 1), .STEPS(3)) headroom_beside (
        .clk(clk), .enable(enable), .a(top_2 - 1'b1), .y(headroom_5)
    );
    wire is_finite_6, is_nan_6;
    nk_float_delay #(.WIDTH(2), .STEPS(4)) flags_beside (
        .clk(clk), .enable(enable), .a({is_finite_2, is_nan_2}), .y({is_finite_6, is_nan_6})
    );

    // Steps 7 to 9.
    nk_float_pack #(.EXPONENT(EXPONENT), .FRACTION(FRACTION), .WIDTH(WINDOW)) packer (
        .clk(clk), .enable(enable), .sign(sign_6), .zero_sign(zero_sign_6), .headroom(headroom_5),
        .magnitude(magnitude_6), .is_finite(is_finite_6), .is_nan(is_nan_6), .y(y)
    );
endmodule
