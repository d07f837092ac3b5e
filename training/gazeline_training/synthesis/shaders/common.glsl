#version 330
// Everything is shaded in model axes, in millimetres and linear RGB. The structs mirror materials.py and room.py.

struct Skin {
  vec3 photos, tone, mean, second_gain, shirt; vec2 seed;
  float mirror, contrast, patchwork, warp_mm, blotches, socket_shade, shine, gloss, liner, liner_mm, eye_shadow, wrinkles;
};
struct Eyes {
  vec3 iris, sclera;
  float photographed, photo_gain, caruncle, iris_shadow,
        pupil_mm, iris_grain, limbus_shade, limbus_mm, iris_height, lid_shadow, lid_shadow_mm, corner_shade,
        lower_rim_mm, upper_rim_mm, wetness, lashes;
};
struct Hair { vec3 colour; float fringe_end_mm, fringe_density, fringe_lean, side_end_mm; };
struct Glasses {
  vec3 centre_mm, colour, reflectance; vec2 half_size_mm;
  float squareness, taper, wrap, tilt, power_per_mm, rim_mm, lower_rim, depth_mm, arm_mm, glare, transmission,
        edge_light, pads;
};
struct Room {
  vec3 key, screen; float environment, key_sharpness, screen_sharpness, background;
};
uniform Skin skin;
uniform Eyes eyes;
uniform Hair hair;
uniform Glasses glasses;
uniform Room room;
uniform bool has_glasses;

uniform mat4 model_to_clip, model_to_shadow;
uniform mat3 sample_to_ray, model_to_environment, ambient_red, ambient_green, ambient_blue;
uniform vec3 camera_mm, key_direction, screen_direction;
uniform vec4 texture_box_mm;
uniform sampler2DArray photos, openings, environments;
uniform sampler2D noise_texture;
uniform sampler2DShadow shadow_map;

const float PI = 3.14159265, FAR_MM = 6e4;

vec3 ray_through(vec2 sample_px) { return normalize(sample_to_ray * vec3(sample_px, 1.)); }

float window_depth(vec3 point) {
  vec4 clip = model_to_clip * vec4(point, 1.);
  return clip.z / clip.w * .5 + .5;
}

// 1 below `from`, 0 above `to`.
float fade(float from, float to, float x) { return 1. - smoothstep(from, to, x); }

// Smooth, with a standard deviation of one and features about a hundredth across.
float noise(vec2 at) { return (textureLod(noise_texture, at + skin.seed, 0.).r - .5) * 6.4; }

vec3 environment(vec3 direction) {
  vec3 d = model_to_environment * direction;
  vec2 at = vec2(atan(d.x, d.z) / (2. * PI) + .5, acos(clamp(d.y, -1., 1.)) / PI);
  return textureLod(environments, vec3(at, room.environment), 0.).rgb;
}

// Diffuse light from everything that casts no shadow.
vec3 soft_light(vec3 normal) {
  vec3 n = model_to_environment * normal;
  mat3 terms = mat3(n * n, n, n * n.yzx);
  vec3 sum = vec3(0.);
  for (int i = 0; i < 3; i++)
    sum += vec3(dot(ambient_red[i], terms[i]), dot(ambient_green[i], terms[i]), dot(ambient_blue[i], terms[i]));
  return max(sum, .05) + room.screen * max(dot(normal, screen_direction), 0.);
}

vec3 key_light(vec3 normal) { return room.key * max(dot(normal, key_direction) + .1, 0.); }

float lamp(float cosine, float sharpness) {
  return sharpness * .25 * smoothstep(1. - 5. / sharpness, 1. - 2. / sharpness, cosine);
}

// The lamps as a mirror shows them.
vec3 lamps(vec3 direction, float lit) {
  return lit * room.key * lamp(dot(direction, key_direction), room.key_sharpness)
       + room.screen * lamp(dot(direction, screen_direction), room.screen_sharpness);
}

float unshadowed(vec3 point) {
  vec3 at = (model_to_shadow * vec4(point, 1.)).xyz * .5 + .5;
  return textureLod(shadow_map, vec3(at.xy, at.z - .008), 0.);
}

vec3 linear(vec4 photo) { return pow(photo.bgr + .002, vec3(2.2)); }

// The skin's colour at a point of the neutral head, seen from the front.
vec3 skin_colour(vec2 rest_mm, float second_share) {
  vec2 at = (rest_mm * vec2(skin.mirror, 1.) - texture_box_mm.xy) / (texture_box_mm.zw - texture_box_mm.xy);
  vec3 colour = mix(linear(textureLod(photos, vec3(at, skin.photos.x), 0.)),
                    linear(textureLod(photos, vec3(at, skin.photos.y), 0.)) * skin.second_gain, second_share);
  return skin.tone * colour * pow(colour.g / skin.mean.g, skin.contrast - 1.);
}

vec3 hair_colour(vec2 across_and_along_mm) {
  vec2 at = across_and_along_mm;
  return hair.colour * exp(.3 * noise(at * vec2(.012, .0004)) + .2 * noise(at * vec2(.002, .0002)));
}

// Where a ray meets an upright elliptic cylinder around the head: side -1 is the near wall, +1 the far one.
float to_cylinder(vec3 ray, vec2 radii, float side) {
  vec2 start = (camera_mm.xz - vec2(0., 22.)) / radii, direction = ray.xz / radii;
  float a = dot(direction, direction), middle = -dot(start, direction) / a;
  vec2 nearest = start + middle * direction;
  float inside = 1. - dot(nearest, nearest);
  return inside < 0. ? FAR_MM : middle + side * sqrt(inside / a);
}

// How far a ray travels to the wrapped, tilted plane of the lenses.
float to_lenses(vec3 start, vec3 direction) {
  float side = sign(start.x + direction.x * (glasses.centre_mm.z - start.z) / direction.z);
  vec3 normal = vec3(side * glasses.wrap, -glasses.tilt, 1.);
  return dot(vec3(0., glasses.centre_mm.yz) - start, normal) / dot(direction, normal);
}

// Roughly the signed distance to a lens's outline.
float outside_lens_mm(vec2 point) {
  vec2 p = vec2(abs(point.x), point.y) - glasses.centre_mm.xy;
  p.x /= 1. + glasses.taper * clamp(p.y / glasses.half_size_mm.y, -1., 1.);
  vec2 powers = pow(abs(p) / glasses.half_size_mm + 1e-4, vec2(glasses.squareness));
  float radius = pow(powers.x + powers.y, 1. / glasses.squareness);
  return (radius - 1.) * length(p) / radius;
}

float hinge_x_mm() { return glasses.centre_mm.x + glasses.half_size_mm.x + 6.; }
float hinge_y_mm() { return glasses.centre_mm.y + glasses.half_size_mm.y * .45; }

// How much the rims, the bridge and the hinges cover a point of the lenses' plane.
float frame_cover(vec2 point, float blur_mm) {
  float outside = outside_lens_mm(point), x = abs(point.x);
  float rim = glasses.rim_mm * (point.y < glasses.centre_mm.y + 3. ? glasses.lower_rim : 1.);
  float gap = abs(outside - rim) - rim, arch = x < glasses.centre_mm.x ? x * x * .015 : 0.;
  if (outside > 0. && x < hinge_x_mm()) gap = min(gap, abs(point.y - hinge_y_mm() + arch) - glasses.rim_mm - .3);
  return fade(-blur_mm, blur_mm, gap);
}
