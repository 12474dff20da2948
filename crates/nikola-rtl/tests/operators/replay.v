// Gives the rack a line of stimulus.hex each step, and prints its results.
module replay #(
    parameter STEPS = 1,
    parameter SLOTS = 1
);
    reg [192*SLOTS-1:0] stimulus[0:STEPS-1];
    reg [192*SLOTS-1:0] operands;
    wire [128*SLOTS-1:0] results;
    reg clk = 1'b0;
    rack under_test (.clk(clk), .enable(1'b1), .operands(operands), .results(results));

    integer step;
    initial begin
        $readmemh("stimulus.hex", stimulus);
        for (step = 0; step < STEPS; step = step + 1) begin
            operands = stimulus[step];
            #1 clk = 1'b1;
            #1 clk = 1'b0;
            $display("%h", results);
        end
    end
endmodule
