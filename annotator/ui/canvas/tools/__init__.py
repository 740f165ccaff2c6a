"""What the mouse does on the canvas. Points are in the picture's pixels."""
