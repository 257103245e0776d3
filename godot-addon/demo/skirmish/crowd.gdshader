shader_type canvas_item;

uniform sampler2D positions;
uniform sampler2D activities;
uniform vec4 colours[6];

void vertex() {
	ivec2 unit = ivec2(VERTEX);
	VERTEX = texelFetch(positions, unit, 0).xy + UV;
	COLOR = colours[int(texelFetch(activities, unit, 0).r * 255.0 + 0.5)];
}
