// Caves in a Terrain: the tile's own layers where the land is unchanged, and rock where it is carved.
// The first UV set is the place in the tile. The second says how carved a spot is, and how rocky.

#include "Surface.hlsl"

CBUFFER_START(UnityPerMaterial)
    float4 _Color;
    float4 _Repeats0;
    float4 _Repeats1;
    float _RockRepeats;
    float _ControlSide;
CBUFFER_END

// There are too few samplers to give each texture its own.
Texture2D _Rock;
SamplerState sampler_Rock;
Texture2D _RockNormal;
SamplerState sampler_RockNormal;
Texture2D _Control0;
SamplerState sampler_Control0;
Texture2D _Control1;
Texture2D _Splat0;
Texture2D _Splat1;
Texture2D _Splat2;
Texture2D _Splat3;
Texture2D _Splat4;
Texture2D _Splat5;
Texture2D _Splat6;
Texture2D _Splat7;
Texture2D _Normal0;
Texture2D _Normal1;
Texture2D _Normal2;
Texture2D _Normal3;
Texture2D _Normal4;
Texture2D _Normal5;
Texture2D _Normal6;
Texture2D _Normal7;

// What undoes the rock texture's mean, which is a linear half.
#if defined(UNITY_COLORSPACE_GAMMA)
static const float RockGain = 1.36;
#else
static const float RockGain = 2;
#endif

// How much of the rock's pattern a floor of sand or earth keeps.
static const float FaintestRock = 0.35;

struct OrogenGround
{
    float3 albedo;
    float3 normal;
};

float SurfaceRise(OrogenSpot spot)
{
    return 0;
}

void AddLayer(inout OrogenGround sum, Texture2D albedo, Texture2D normal, float2 uv, float weight)
{
    sum.albedo += weight * albedo.Sample(sampler_Rock, uv).rgb;
    sum.normal += weight * UnpackNormal(normal.Sample(sampler_RockNormal, uv));
}

OrogenGround LayersAt(float2 place, float3 normal)
{
    float2 texel = (place * (_ControlSide - 1) + 0.5) / _ControlSide;
    float4 first = _Control0.Sample(sampler_Control0, texel);
    float4 second = _Control1.Sample(sampler_Control0, texel);
    OrogenGround sum = (OrogenGround)0;
    AddLayer(sum, _Splat0, _Normal0, place * _Repeats0.x, first.x);
    AddLayer(sum, _Splat1, _Normal1, place * _Repeats0.y, first.y);
    AddLayer(sum, _Splat2, _Normal2, place * _Repeats0.z, first.z);
    AddLayer(sum, _Splat3, _Normal3, place * _Repeats0.w, first.w);
    AddLayer(sum, _Splat4, _Normal4, place * _Repeats1.x, second.x);
    AddLayer(sum, _Splat5, _Normal5, place * _Repeats1.y, second.y);
    AddLayer(sum, _Splat6, _Normal6, place * _Repeats1.z, second.z);
    AddLayer(sum, _Splat7, _Normal7, place * _Repeats1.w, second.w);
    // A Terrain's own tangents.
    float3 east = cross(normal, float3(0, 0, 1));
    sum.normal = sum.normal.x * east + sum.normal.y * cross(east, normal) + max(sum.normal.z, 1e-3) * normal;
    return sum;
}

OrogenGround RockAt(float3 position, float3 normal, float strength)
{
    float3 place = position * _RockRepeats, shares = SideShares(normal);
    OrogenGround x = (OrogenGround)0, y = x, z = x, rock;
    AddLayer(x, _Rock, _RockNormal, place.zy, shares.x);
    AddLayer(y, _Rock, _RockNormal, place.xz, shares.y);
    AddLayer(z, _Rock, _RockNormal, place.xy, shares.z);
    rock.albedo = 1 + strength * (RockGain * (x.albedo + y.albedo + z.albedo) - 1);
    rock.normal = normal + strength * float3(y.normal.x + z.normal.x, x.normal.y + z.normal.y, x.normal.x + y.normal.y);
    return rock;
}

OrogenLook SurfaceLook(OrogenSpot spot)
{
    float3 normal = normalize(spot.normal);
    float carved = saturate(spot.uvs.z);
    OrogenGround land = LayersAt(spot.uvs.xy, normal);
    OrogenGround rock = RockAt(spot.position, normal, lerp(FaintestRock, 1, saturate(spot.uvs.w)));
    OrogenLook look;
    look.albedo = lerp(land.albedo, rock.albedo * spot.colour.rgb * _Color.rgb, carved);
    look.normal = normalize(lerp(land.normal, rock.normal, carved));
    look.opacity = 1;
    look.mirror = 0;
    look.cover = 1;
    return look;
}

float4 SurfaceColour(OrogenLook look, OrogenLight light)
{
    return float4(light.diffuse, 1);
}
